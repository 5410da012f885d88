#pragma once

/* Creates and destroys an instance with layer settings, such as "frames=u32:3,5 output_name=text:x". The types are
 * bool, i32, u32, u64, f32, f64 and text. Cuts `list` up. The variable ENABLE_LAYER_SETTINGS enables the extension too.
 */
void give_layer_settings(char *list);
