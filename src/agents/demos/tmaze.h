// The T-maze's locations, which are also its actions, and its outcomes. Records are 1-based.
#pragma once

enum { TMAZE_CENTRE, TMAZE_LEFT, TMAZE_RIGHT, TMAZE_CUE, TMAZE_LOCATIONS };

// The visual outcome is the location, except at the cue: TMAZE_CUE for left, one more for right.
constexpr int TMAZE_VISUAL_OUTCOMES = TMAZE_LOCATIONS + 1;
constexpr int TMAZE_SIDES = 2;
constexpr int TMAZE_STEPS = 3;

enum { TMAZE_NOTHING, TMAZE_FOOD, TMAZE_LOSS, TMAZE_REWARD_OUTCOMES };
