#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_random mn_random;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* Zero-shot learning: a map between features and class vectors. It is fitted on the classes that
 * have examples, and scores any class that has a vector. Any number of threads may use one. */
typedef struct mn_zsl mn_zsl;

enum { MN_ZSL_MOST_CLASSES = 4096 };

typedef enum {
    MN_ZSL_RIDGE, /* ridge regression from class vectors to class means; the nearest one wins */
    MN_ZSL_HINGE, /* x'Wa by SGD on the hinge loss of a random violating class (DeViSE) */
    MN_ZSL_SJE,   /* the same with the worst violator */
    MN_ZSL_ALE,   /* the same with the first violator drawn, weighted by its rank */
    MN_ZSL_ESZSL, /* x'Wa in closed form */
    MN_ZSL_DAP    /* Gaussian naive Bayes for each attribute; the nearest class vector wins */
} mn_zsl_method;

/* Features and class vectors are centred on the examples and scaled to a mean squared length of 1,
 * so none of these depends on their units. */
typedef struct {
    mn_zsl_method method;
    int epochs; /* for SGD, which starts from W = 0 */
    float rate;
    float class_penalty;   /* for ridge and ESZSL */
    float feature_penalty; /* for ESZSL */
} mn_zsl_options;

mn_zsl_options mn_zsl_defaults(void);

/* Each label is a row of `classes`. Rows that no label names take no part. */
int mn_zsl_fit(const mn_tensor *features, const mn_indices *labels, const mn_tensor *classes,
               mn_zsl_options options, mn_random *random, mn_zsl **out, const mn_task *task,
               mn_error *error);
void mn_zsl_free(mn_zsl *zsl);

/* rows x classes; the highest in a row wins. */
int mn_zsl_scores(const mn_zsl *zsl, const mn_tensor *features, const mn_tensor *classes,
                  mn_tensor **out, const mn_task *task, mn_error *error);

/* The same scores as a linear layer: classes x features, and a bias a class. DAP has none. */
int mn_zsl_linear(const mn_zsl *zsl, const mn_tensor *classes, mn_tensor **weights,
                  mn_tensor **biases, mn_error *error);
