// The laboratory's controls, by region. The window draws these lists and the page turns them into
// elements, so a control that is listed here appears in both.
#pragma once

#include "lab/lab.h"

// Region names are part of mbs_lab_describe's output, where the page's markup refers to them.
typedef enum mbs_region {
    MBS_REGION_WINDOW,   // the title bar
    MBS_REGION_TIME,     // playback buttons
    MBS_REGION_SEEK,     // the time bar
    MBS_REGION_LESSON,   // beside the caption
    MBS_REGION_MAIN,     // the few controls that are always visible
    MBS_REGION_ACTIONS,  // every other button
    MBS_REGION_SETTINGS, // every adjustable setting
    MBS_REGION_OPEN,     // the entries of the Open page, while it is shown
    MBS_REGION_SIDEBAR,  // the window's switches between the main, actions and settings regions
    MBS_REGION_COUNT,
} mbs_region;

// A button or a slider. Its strings are valid during the callback only.
typedef struct mbs_widget {
    const char *heading;
    const mbs_action *action;   // of a button that has one
    const mbs_button *button;   // nullptr for a slider
    const mbs_slider *slider;   // nullptr for a button
    const mbs_param *parameter; // of a setting; a choice is a button that selects the next value
} mbs_widget;

typedef void mbs_widget_callback(void *context, const mbs_widget *widget);

// Calls `callback` for each control of `region`, in order.
void mbs_lab_list_widgets(mbs_lab *lab, mbs_region region, mbs_widget_callback *callback, void *context);
