/* A tensor as text: its shape, then its matrices in aligned columns. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tensor/tensor.h"

/* Of the last axis, the one before and so on: the most shown whole, and how many of each end else.
 * That is at most 2,560 elements of 13 characters, well within the text's size. */
static const int WHOLE[] = {10, 16, 4, 4};
static const int EDGE[] = {4, 5, 1, 1};

typedef struct {
    const mn_tensor *tensor;
    char *text; /* null while measuring */
    int used;
    int width;      /* that "-inf" and "nan" need, if any are shown */
    float greatest; /* of the finite magnitudes shown */
    bool fractional, negative;
    long long place[MN_TENSOR_MOST_AXES];
} printer;

__attribute__((format(printf, 2, 3))) static void add(printer *self, const char *format, ...) {
    if (self->text) {
        va_list arguments;
        va_start(arguments, format);
        self->used +=
            vsnprintf(self->text + self->used, MN_TENSOR_TEXT_SIZE - self->used, format, arguments);
        va_end(arguments);
    }
}

static void add_element(printer *self, float value) {
    if (!self->text) {
        self->greatest = isfinite(value) ? fmaxf(self->greatest, fabsf(value)) : self->greatest;
        self->fractional |= isfinite(value) && value != floorf(value);
        self->width = isfinite(value) ? self->width : 4;
        self->negative |= value < 0;
        return;
    }
    const bool scientific = self->greatest >= 1e7F || (self->fractional && self->greatest < 0.01F);
    const char *format = scientific ? "%*.*e" : "%*.*f";
    const int decimals = scientific || self->fractional ? 4 : 0;
    const int width = snprintf(NULL, 0, format, 0, decimals, self->greatest) + self->negative;
    add(self, format, 2 + (width > self->width ? width : self->width), decimals,
        isnan(value) ? NAN : value + 0);
}

static void add_axis(printer *self, int axis, long long offset) {
    const mn_tensor *tensor = self->tensor;
    if (axis == tensor->rank) {
        add_element(self, tensor->data[offset]);
        return;
    }
    const int back = tensor->rank - 1 - axis;
    if (back == 1 && axis == 1) {
        add(self, "\n[%lld]", self->place[0] + 1);
    } else if (back == 1 && axis == 2) {
        add(self, "\n[%lld][%lld]", self->place[0] + 1, self->place[1] + 1);
    } else if (back == 0) {
        add(self, "\n");
    }
    const long long length = tensor->shape[axis];
    for (long long i = 0; i < length; i++) {
        if (length > WHOLE[back] && i == EDGE[back]) {
            add(self, "%s  ...", back == 0 ? "" : "\n");
            i = length - EDGE[back];
        }
        self->place[axis] = i;
        add_axis(self, axis + 1, offset * length + i);
    }
}

void mn_tensor_format(const mn_tensor *tensor, char text[MN_TENSOR_TEXT_SIZE]) {
    printer self = {.tensor = tensor,
                    .used = sprintf(text, "tensor of %s", mn_shape_of(tensor).text)};
    if (tensor->count > 0) {
        add_axis(&self, 0, 0);
        self.text = text;
        add_axis(&self, 0, 0);
    }
}
