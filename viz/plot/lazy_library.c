#include "plot/lazy_library.h"

#include "core/fail.h"

#include <dlfcn.h>
#include <string.h>

mbs_status mbs_load_library(const char *soname, const char *const *names, void *pointers, mbs_error *error) {
    void *library = dlopen(soname, RTLD_LAZY);
    for (size_t i = 0; names[i] != nullptr; i++) {
        void *address = library != nullptr ? dlsym(library, names[i]) : nullptr;
        if (address == nullptr) {
            // NOLINTNEXTLINE(concurrency-mt-unsafe): the message is thread-local
            return MBS_FAIL(error, MBS_FAILURE, "cannot load %s: %s", soname, dlerror());
        }
        memcpy((char *)pointers + i * sizeof address, (const void *)&address, sizeof address);
    }
    return MBS_OK;
}
