#pragma once

typedef struct mn_error mn_error;
typedef struct mn_task mn_task;
typedef struct mn_tensor mn_tensor;

/* A zeroed struct gives the defaults. */
typedef struct {
    int neighbours; /* how many each point tries to keep near; 15 if 0 */
    unsigned long long seed;
} mn_layout_options;

/* Places the rows of `points` (N x d, finite) in a plane (N x 2) so that neighbours stay together,
 * after UMAP (McInnes et al. 2018). Beyond the search for neighbours, the cost is linear in N. */
int mn_layout_embed(const mn_tensor *points, mn_layout_options options, mn_tensor **out,
                    const mn_task *task, mn_error *error);
