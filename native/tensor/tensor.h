#pragma once

#include <meniscus/tensor.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/numbers.h"

MN_DEFINE_OWNED(mn_tensor)
MN_DEFINE_OWNED(mn_indices)

/* Names a shape in a message: `mn_shape_of(tensor).text` is "2 x 3". */
typedef struct {
    char text[96];
} mn_shape_name;
mn_shape_name mn_shape_of(const mn_tensor *tensor);

bool mn_same_shape(const mn_tensor *a, const mn_tensor *b);

/* Counts a position from 0 even if it was given from the end, or fails in the words of `noun`. */
int mn_resolve(long long position, long long length, const char *noun, long long *out,
               mn_error *error);

/* Fails on NaN and infinity, and on values whose squares cannot be summed in a float. */
int mn_check_finite(const mn_tensor *tensor, const char *name, mn_error *error);

/* Checks that there is a label for each row, and that each is a class. A `classes` of 0 becomes as
 * many as the labels name. */
int mn_check_labels(const mn_indices *labels, long long rows, int *classes, mn_error *error);

/* Fills `tensor` from `values`, repeated as broadcasting requires. */
int mn_tensor_assign(mn_tensor *tensor, const mn_tensor *values, mn_error *error);

/* `values` and `results` may be the same. */
void mn_map_run(mn_unary operation, const float *values, float *results, long long count);

/* The sum, the norm and so on of `count` floats. */
double mn_reduce_run(mn_reduction reduction, const float *values, long long count);

/* How many of the values are from `low` to `high`. */
int mn_count_between(const float *values, long long count, float low, float high);

/* Copies a square matrix's lower triangle over its upper one. */
void mn_mirror_lower(float *matrix, long long size);

/* Fails unless the distances between the rows of the two can be measured. */
int mn_check_rows(const mn_tensor *left, const mn_tensor *right, mn_error *error);

/* This depends on nothing but the two rows, to the bit. */
float mn_squared_distance(const float *a, const float *b, long long count);

/* What a .npy file holds before its floats. */
void mn_npy_write_header(FILE *stream, int rank, const long long *shape);
