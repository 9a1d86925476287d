// Calls the library from C++.
#include <mbsoup/mbsoup.h>

int main() {
    mbs_setup setup{};
    const bool loaded = mbs_setup_load("lantern", &setup, nullptr) == MBS_OK;
    return loaded && setup.soup.light > 0 ? 0 : 1;
}
