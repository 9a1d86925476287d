#include "engine/soups.h"

#include "mbsoup/setup_file.h"
#include "support/support.h"

mbs_soup_config load_preset_config(const char *name) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load(name, &setup, &error));
    return setup.soup;
}

mbs_soup_config parse_config(const char *text) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_parse("test", text, &setup, &error));
    return setup.soup;
}

mbs_soup *create_advanced_soup(const mbs_soup_config *config, uint64_t seed, int64_t frame_count) {
    mbs_error error;
    mbs_soup *soup = nullptr;
    assert_ok(mbs_soup_create(config, seed, &soup, &error));
    assert_ok(mbs_soup_run(soup, frame_count, nullptr, nullptr, &error));
    return soup;
}

mbs_soup_state save_state(const mbs_soup *soup) {
    mbs_error error;
    mbs_soup_state state;
    assert_ok(mbs_soup_state_allocate(mbs_soup_get_config(soup)->particles, mbs_soup_get_shape(soup), &state, &error));
    mbs_soup_save(soup, &state);
    return state;
}

static bool are_bytes_equal(const void *a, const void *b, size_t bytes) {
    return memcmp(a, b, bytes) == 0;
}

bool states_are_identical(const mbs_soup_state *a, const mbs_soup_state *b) {
    const size_t n = a->particle_count;
    return n == b->particle_count && a->frame == b->frame && a->light[1] == b->light[1] &&
           are_bytes_equal(a->position, b->position, a->shape.dimension_count * n * sizeof(double)) &&
           are_bytes_equal(a->velocity, b->velocity, a->shape.dimension_count * n * sizeof(float)) &&
           are_bytes_equal(a->chemistry, b->chemistry, a->shape.state_count * n * sizeof(float));
}
