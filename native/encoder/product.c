/* The only file that calls oneDNN. It builds against versions 2 and 3. */
#include "encoder/product.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <string.h>

#define TRY_DNNL(call)                                                                         \
    do {                                                                                       \
        const dnnl_status_t outcome = (call);                                                  \
        if (outcome != dnnl_success) {                                                         \
            return MN_FAIL(error, outcome == dnnl_out_of_memory ? MN_NO_MEMORY : MN_SYSTEM,    \
                           "oneDNN failed in a matrix product: %s", dnnl_status2str(outcome)); \
        }                                                                                      \
    } while (0)

/* Version 2 describes a matrix's layout in a struct, and version 3 behind a handle. */
#if DNNL_VERSION_MAJOR < 3
typedef dnnl_memory_desc_t layout;
typedef const layout *layout_view;
#define VIEW(value) (&(value))
#define make_layout dnnl_memory_desc_init_by_tag
#define free_layout(value) (void)(value)

static dnnl_status_t plan_product(dnnl_primitive_desc_t *plan, dnnl_engine_t engine,
                                  layout_view left, layout_view right, layout_view bias,
                                  layout_view sums, const_dnnl_primitive_attr_t attributes) {
    dnnl_matmul_desc_t operation;
    const dnnl_status_t status = dnnl_matmul_desc_init(&operation, left, right, bias, sums);
    return status != dnnl_success
               ? status
               : dnnl_primitive_desc_create(plan, &operation, attributes, engine, NULL);
}
#else
typedef dnnl_memory_desc_t layout;
typedef const_dnnl_memory_desc_t layout_view;
#define VIEW(value) (value)
#define make_layout dnnl_memory_desc_create_with_tag
#define free_layout dnnl_memory_desc_destroy
#define plan_product dnnl_matmul_primitive_desc_create
#endif

/* oneDNN plans and runs for as many threads as OpenMP gives the caller. With one, libgomp starts
 * none of its own, so forking stays safe. Declared here since clang's tools lack <omp.h>. */
int omp_get_max_threads(void);
void omp_set_num_threads(int threads);

static int keep_to_one_thread(void) {
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return threads;
}

static void restore_threads(const int *threads) {
    omp_set_num_threads(*threads);
}

#define ON_ONE_THREAD \
    __attribute__((cleanup(restore_threads), unused)) const int threads = keep_to_one_thread()

struct mn_product {
    dnnl_engine_t engine;
    layout left, right, any_right, sums;
    dnnl_primitive_attr_t attributes;
    dnnl_primitive_desc_t plan;
    dnnl_primitive_t primitive;
    mn_buffer weights;
};

mn_processor mn_product_processor(void) {
    /* Each of oneDNN's values holds the bits of the instruction sets that it includes. */
    const unsigned bits = dnnl_get_effective_cpu_isa();
#define HAS(name) ((bits & dnnl_cpu_isa_##name) == dnnl_cpu_isa_##name)
    return HAS(avx512_core_bf16)                     ? MN_PROCESSOR_BFLOAT16
           : HAS(avx512_core_vnni) || HAS(avx2_vnni) ? MN_PROCESSOR_VNNI
           : HAS(avx2)                               ? MN_PROCESSOR_AVX2
                                                     : MN_PROCESSOR_PLAIN;
}

static int plan(mn_product *self, mn_product_shape shape, bool packed, mn_error *error) {
    static const dnnl_data_type_t TYPES[][3] = {
        [MN_FLOAT32] = {dnnl_f32, dnnl_f32, dnnl_f32},
        [MN_BFLOAT16] = {dnnl_bf16, dnnl_bf16, dnnl_f32},
        [MN_INT8] = {dnnl_u8, dnnl_s8, dnnl_s32},
    };
    const dnnl_data_type_t *types = TYPES[shape.number];
    const dnnl_dims_t left = {shape.rows, shape.depth};
    const dnnl_dims_t right = {shape.depth, shape.columns};
    const dnnl_dims_t sums = {shape.rows, shape.columns};
    TRY_DNNL(make_layout(&self->left, 2, left, types[0], dnnl_ab));
    TRY_DNNL(make_layout(&self->right, 2, right, types[1], shape.transposed ? dnnl_ba : dnnl_ab));
    TRY_DNNL(make_layout(&self->any_right, 2, right, types[1], dnnl_format_tag_any));
    TRY_DNNL(make_layout(&self->sums, 2, sums, types[2], dnnl_ab));
    TRY_DNNL(dnnl_engine_create(&self->engine, dnnl_cpu, 0));
    /* Scratch from the caller is what lets threads run one primitive at the same time. */
    TRY_DNNL(dnnl_primitive_attr_create(&self->attributes));
    TRY_DNNL(dnnl_primitive_attr_set_scratchpad_mode(self->attributes, dnnl_scratchpad_mode_user));
    TRY_DNNL(plan_product(&self->plan, self->engine, VIEW(self->left),
                          packed ? VIEW(self->any_right) : VIEW(self->right), NULL,
                          VIEW(self->sums), self->attributes));
    return MN_OK;
}

static layout_view planned(const mn_product *self, dnnl_query_t what) {
    return dnnl_primitive_desc_query_md(self->plan, what, 0);
}

typedef struct {
    int role;
    layout_view layout;
    const void *data;
} operand;

enum { MOST_OPERANDS = 4 };

/* Streams and memory objects cost microseconds, so none outlives a call or meets another thread. */
typedef struct {
    dnnl_stream_t stream;
    dnnl_exec_arg_t arguments[MOST_OPERANDS];
} execution;

static void end_execution(execution *self) {
    for (int i = 0; i < MOST_OPERANDS; i++) {
        dnnl_memory_destroy(self->arguments[i].memory);
    }
    dnnl_stream_destroy(self->stream);
}

static int execute(dnnl_engine_t engine, dnnl_primitive_t primitive, const operand *operands,
                   int count, mn_error *error) {
    __attribute__((cleanup(end_execution))) execution call = {0};
    TRY_DNNL(dnnl_stream_create(&call.stream, engine, dnnl_stream_default_flags));
    for (int i = 0; i < count; i++) {
        call.arguments[i].arg = operands[i].role;
        TRY_DNNL(dnnl_memory_create(&call.arguments[i].memory, operands[i].layout, engine,
                                    (void *)operands[i].data));
    }
    TRY_DNNL(dnnl_primitive_execute(primitive, call.stream, count, call.arguments));
    TRY_DNNL(dnnl_stream_wait(call.stream));
    return MN_OK;
}

static int pack(mn_product *self, const void *weights, mn_error *error) {
    layout_view packed = planned(self, dnnl_query_weights_md);
    MN_TRY(mn_buffer_reserve(&self->weights, dnnl_memory_desc_get_size(packed), 1, error));
    dnnl_primitive_desc_t reorder_plan = NULL;
    dnnl_primitive_t reorder = NULL;
    TRY_DNNL(dnnl_reorder_primitive_desc_create(&reorder_plan, VIEW(self->right), self->engine,
                                                packed, self->engine, NULL));
    const dnnl_status_t made = dnnl_primitive_create(&reorder, reorder_plan);
    dnnl_primitive_desc_destroy(reorder_plan);
    TRY_DNNL(made);
    const operand operands[] = {{DNNL_ARG_FROM, VIEW(self->right), weights},
                                {DNNL_ARG_TO, packed, self->weights.data}};
    const int status = execute(self->engine, reorder, operands, MN_COUNT(operands), error);
    dnnl_primitive_destroy(reorder);
    return status;
}

static void release(mn_product *self) {
    dnnl_primitive_destroy(self->primitive);
    dnnl_primitive_desc_destroy(self->plan);
    dnnl_primitive_attr_destroy(self->attributes);
    dnnl_engine_destroy(self->engine);
    free_layout(self->left);
    free_layout(self->right);
    free_layout(self->any_right);
    free_layout(self->sums);
    mn_buffer_clear(&self->weights);
}

bool mn_product_is_fast(mn_product_shape shape) {
    ON_ONE_THREAD;
    __attribute__((cleanup(release))) mn_product trial = {0};
    const char *name = NULL;
    return plan(&trial, shape, false, NULL) == MN_OK &&
           dnnl_primitive_desc_query(trial.plan, dnnl_query_impl_info_str, 0, &name) ==
               dnnl_success &&
           !strstr(name, "ref");
}

int mn_product_new(mn_product_shape shape, const void *weights, mn_product **out, mn_error *error) {
    ON_ONE_THREAD;
    MN_OWNED(mn_product) self = NULL;
    MN_TRY(MN_NEW_ZEROED(self, 1, error));
    MN_TRY(plan(self, shape, weights != NULL, error));
    TRY_DNNL(dnnl_primitive_create(&self->primitive, self->plan));
    MN_TRY(weights ? pack(self, weights, error) : MN_OK);
    *out = MN_TAKE(self);
    return MN_OK;
}

void mn_product_free(mn_product *product) {
    if (product) {
        release(product);
        free(product);
    }
}

int mn_product_run(const mn_product *product, const void *left, const void *right, void *sums,
                   mn_buffer *scratch, mn_error *error) {
    ON_ONE_THREAD;
    layout_view scratch_layout = planned(product, dnnl_query_scratchpad_md);
    const size_t scratch_size = dnnl_memory_desc_get_size(scratch_layout);
    MN_TRY(mn_buffer_reserve(scratch, scratch_size, 1, error));
    const operand operands[MOST_OPERANDS] = {
        {DNNL_ARG_SRC, VIEW(product->left), left},
        {DNNL_ARG_WEIGHTS, planned(product, dnnl_query_weights_md),
         right ? right : product->weights.data},
        {DNNL_ARG_DST, VIEW(product->sums), sums},
        {DNNL_ARG_SCRATCHPAD, scratch_layout, scratch->data},
    };
    return execute(product->engine, product->primitive, operands, scratch_size ? 4 : 3, error);
}
