#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_random mn_random;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* A multilayer perceptron for classifying: ReLU, softmax and cross-entropy, trained by Adam as
 * scikit-learn's MLPClassifier is. Any number of threads may predict with one. */
typedef struct mn_mlp mn_mlp;

enum { MN_MLP_MOST_HIDDEN = 8 };

typedef struct {
    int classes; /* 0 for as many as the labels name */
    int depth;   /* the number of hidden layers */
    int hidden[MN_MLP_MOST_HIDDEN];
    int epochs, batch; /* the most passes over the rows, and the most rows in a step */
    float rate, penalty;
    float tolerance; /* training ends after 11 epochs in a row that gain less */
} mn_mlp_options;

/* Two hidden layers of 128, and otherwise scikit-learn's defaults. */
mn_mlp_options mn_mlp_defaults(void);

int mn_mlp_fit(const mn_tensor *features, const mn_indices *labels, mn_mlp_options options,
               mn_random *random, mn_mlp **out, const mn_task *task, mn_error *error);
void mn_mlp_free(mn_mlp *mlp);

/* rows x classes. A row's answer is the same to the bit alone or in any batch. */
int mn_mlp_probabilities(const mn_mlp *mlp, const mn_tensor *features, mn_tensor **out,
                         mn_error *error);

/* The training loss of each epoch, penalty included. */
int mn_mlp_losses(const mn_mlp *mlp, mn_tensor **out, mn_error *error);
