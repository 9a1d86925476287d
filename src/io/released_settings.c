#include "io/released_settings.h"

static const char released_text[] = {
#embed "released_settings.json"
};

json_t *mbs_load_released_settings(const char *preset) {
    json_auto_t *presets = json_loadb(released_text, sizeof released_text, 0, nullptr);
    json_t *own = json_object_get(presets, preset);
    const char *parent = json_string_value(json_object_get(own, "inherits"));
    json_t *settings = parent != nullptr ? json_copy(json_object_get(presets, parent)) : json_object();
    json_object_update(settings, own);
    json_object_del(settings, "inherits");
    return settings;
}
