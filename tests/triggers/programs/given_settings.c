#include "tests/triggers/programs/given_settings.h"

#include "layer/layer_settings.h"
#include "test_apps/check.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SETTINGS 8
#define MAX_VALUES 4

union values {
    uint32_t words[MAX_VALUES];
    uint64_t long_words[MAX_VALUES];
    float floats[MAX_VALUES];
    double doubles[MAX_VALUES];
    const char *texts[MAX_VALUES];
};

static VkLayerSettingEXT parse_setting(char *text, union values *values, locale_t plain)
{
    static const char *const types[] = {"bool", "i32", "i64", "u32", "u64", "f32", "f64", "text"};
    VkLayerSettingEXT setting = {LAYER_NAME, strsep(&text, "="), .pValues = values};
    const char *type = strsep(&text, ":");
    while (setting.type < ARRAY_LENGTH(types) && strcmp(types[setting.type], type) != 0)
        setting.type++;
    for (char *item; setting.valueCount < MAX_VALUES && (item = strsep(&text, ",")); setting.valueCount++) {
        double number = strtod_l(item, NULL, plain);
        if (setting.type == VK_LAYER_SETTING_TYPE_STRING_EXT)
            values->texts[setting.valueCount] = item;
        else if (setting.type == VK_LAYER_SETTING_TYPE_FLOAT64_EXT)
            values->doubles[setting.valueCount] = number;
        else if (setting.type == VK_LAYER_SETTING_TYPE_FLOAT32_EXT)
            values->floats[setting.valueCount] = (float)number;
        else if (strstr(type, "64"))
            values->long_words[setting.valueCount] = (int64_t)number;
        else
            values->words[setting.valueCount] = (int32_t)number;
    }
    return setting;
}

void give_layer_settings(char *list)
{
    static const char *const never = "never";
    VkLayerSettingEXT foreign = {"VK_LAYER_of_another", "log", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &never};
    VkLayerSettingEXT settings[MAX_SETTINGS];
    union values values[MAX_SETTINGS];
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    uint32_t count = 0;
    for (char *text; count < MAX_SETTINGS && (text = strsep(&list, " ")); count++)
        settings[count] = parse_setting(text, &values[count], plain);
    freelocale(plain);

    VkLayerSettingsCreateInfoEXT ours = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL, count, settings};
    VkLayerSettingsCreateInfoEXT others = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, &ours, 1, &foreign};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pNext = &others};
    static const char *const extension = "VK_EXT_layer_settings";
    info.ppEnabledExtensionNames = &extension;
    info.enabledExtensionCount = getenv("ENABLE_LAYER_SETTINGS") != NULL;
    VkInstance instance;
    VK_CHECK(vkCreateInstance, &info, NULL, &instance);
    vkDestroyInstance(instance, NULL);
}
