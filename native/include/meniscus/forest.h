#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_random mn_random;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* Extremely randomised trees (Geurts et al. 2006), for tables of a few columns. Their thresholds
 * are drawn at random, so the vote changes gradually between the values that were tested. */
typedef struct mn_forest mn_forest;

typedef struct {
    int classes; /* 0 for as many as the labels name */
    int trees;
    int sample; /* a tree sees every row, or this many drawn at random if there are more */
} mn_forest_options;

/* `points` is N x d and finite, and `labels` holds each row's class, from 0. */
int mn_forest_fit(const mn_tensor *points, const mn_indices *labels, mn_forest_options options,
                  mn_random *random, mn_forest **out, const mn_task *task, mn_error *error);

/* Each class's share of the vote (N x classes) for each row of `points`. */
int mn_forest_probabilities(const mn_forest *forest, const mn_tensor *points, mn_tensor **out,
                            mn_error *error);

/* For each column, the Gini impurity that its splits removed beyond what chance would have. */
int mn_forest_gains(const mn_forest *forest, mn_tensor **out, mn_error *error);

long long mn_forest_bytes(const mn_forest *forest);
void mn_forest_free(mn_forest *forest);
