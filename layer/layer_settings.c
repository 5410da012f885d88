#include "layer/layer_settings.h"

#include "common/hash.h"
#include "layer/dispatch.h"

#include <inttypes.h>
#include <stdio.h>

typedef void take_setting(void *taker, const char *name, const char *value);

/* Not with %f, which follows the program's locale. */
static int print_real(FILE *out, double number)
{
    if (!(number >= 0 && number < 1e12))
        return fprintf(out, "%g", number);
    uint64_t millionths = (uint64_t)(number * 1e6 + 0.5);
    if (millionths % 1000000 == 0)
        return fprintf(out, "%" PRIu64, millionths / 1000000);
    return fprintf(out, "%" PRIu64 ".%06" PRIu64, millionths / 1000000, millionths % 1000000);
}

static int print_value(FILE *out, const VkLayerSettingEXT *setting, uint32_t index)
{
    const void *values = setting->pValues;
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return fputs(((const VkBool32 *)values)[index] ? "true" : "false", out);
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        return fprintf(out, "%" PRId32, ((const int32_t *)values)[index]);
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        return fprintf(out, "%" PRId64, ((const int64_t *)values)[index]);
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        return fprintf(out, "%" PRIu32, ((const uint32_t *)values)[index]);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        return fprintf(out, "%" PRIu64, ((const uint64_t *)values)[index]);
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT:
        return print_real(out, ((const float *)values)[index]);
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT:
        return print_real(out, ((const double *)values)[index]);
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return fputs(((const char *const *)values)[index], out);
    default:
        return -1;
    }
}

/* As a user would type it, so that one parser serves. NULL if that fails. */
static char *text_of(const VkLayerSettingEXT *setting)
{
    char *text = NULL;
    size_t size_bytes;
    FILE *out = open_memstream(&text, &size_bytes);
    if (!out)
        return NULL;
    bool whole = true;
    for (uint32_t i = 0; whole && i < setting->valueCount; i++)
        whole = fputs(i ? "," : "", out) >= 0 && print_value(out, setting, i) >= 0;
    if (fclose(out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

static void for_each_setting(const VkInstanceCreateInfo *info, take_setting *take, void *taker)
{
    const VkLayerSettingsCreateInfoEXT *list = (const void *)info;
    while ((list = find_in_chain(list->pNext, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT)))
        for (uint32_t i = 0; i < list->settingCount; i++) {
            const VkLayerSettingEXT *setting = &list->pSettings[i];
            if (strcmp(setting->pLayerName, LAYER_NAME) != 0)
                continue;
            char *text = text_of(setting);
            take(taker, setting->pSettingName, text);
            free(text);
        }
}

static void add_to_hash(void *taker, const char *name, const char *value)
{
    uint64_t *hash = taker;
    *hash = XXH64(value, value ? strlen(value) : 0, XXH64(name, strlen(name), *hash));
}

uint64_t layer_settings_hash(const VkInstanceCreateInfo *info)
{
    uint64_t hash = 0;
    for_each_setting(info, add_to_hash, &hash);
    return hash;
}

static void offer(void *settings, const char *name, const char *value)
{
    char shown[128];
    snprintf(shown, sizeof(shown), "the layer setting %s", name);
    if (value)
        settings_offer(settings, shown, name, value);
    else
        settings_add_mistake(settings, shown, "its type is unknown, or memory ran out");
}

void layer_settings_offer(struct settings *settings, const VkInstanceCreateInfo *info)
{
    for_each_setting(info, offer, settings);
}
