#pragma once

#include "image/view.h"

/* The place that stands out most from its surroundings in one way, such as a dark spot of some
 * size. docs/small-defects.md describes the ways. */
typedef struct {
    float strength;            /* 0 if the picture is too small or too plain to have one */
    float runner_up;           /* the greatest strength well away from it */
    float x, y, width, height; /* its centre and rough size, as shares of the picture's sides */
} mn_mark;

enum { MN_MARKS = 64, MN_MARKS_WIDTH = 2 * MN_MARKS };

int mn_marks_find(const mn_sight *sight, mn_mark marks[MN_MARKS], mn_error *error);

/* The strengths, and then the runners-up. */
void mn_marks_describe(const mn_mark marks[MN_MARKS], float features[MN_MARKS_WIDTH]);

/* One flaw shows in several ways, which cover for each other. So this puts the runner-up in the
 * features for one mark, and for all at its place that are no finer. Returns how many that is. */
int mn_marks_leave_out(const mn_mark marks[MN_MARKS], int which, float features[MN_MARKS_WIDTH]);
