#include "encoder/arithmetic.h"

static const mn_arithmetic CHOICES[][MN_PROCESSOR_BFLOAT16 + 1] = {
    [MN_SIXTEEN_BITS][MN_PROCESSOR_AVX2] = {"int16", MN_INT16, MN_INT16},
    [MN_SIXTEEN_BITS][MN_PROCESSOR_BFLOAT16] = {"bfloat16", MN_BFLOAT16, MN_BFLOAT16},

    [MN_EIGHT_BITS][MN_PROCESSOR_PLAIN] = {"int7+float32", MN_INT8, MN_FLOAT32},
    [MN_EIGHT_BITS][MN_PROCESSOR_AVX2] = {"narrow+int16", MN_INT8, MN_INT16},
    [MN_EIGHT_BITS][MN_PROCESSOR_VNNI] = {"int8+float32", MN_INT8, MN_FLOAT32},
    [MN_EIGHT_BITS][MN_PROCESSOR_BFLOAT16] = {"int8+bfloat16", MN_INT8, MN_BFLOAT16},

    [MN_SPREAD_EIGHT_BITS][MN_PROCESSOR_PLAIN] = {"int7+float32", MN_SPREAD_INT8, MN_FLOAT32},
    [MN_SPREAD_EIGHT_BITS][MN_PROCESSOR_AVX2] = {"narrow+int16", MN_SPREAD_INT8, MN_INT16},
    [MN_SPREAD_EIGHT_BITS][MN_PROCESSOR_VNNI] = {"int8+float32", MN_SPREAD_INT8, MN_FLOAT32},
    [MN_SPREAD_EIGHT_BITS][MN_PROCESSOR_BFLOAT16] = {"int8+bfloat16", MN_SPREAD_INT8, MN_BFLOAT16},
};

mn_arithmetic mn_arithmetic_choose(mn_rounding rounding) {
    const mn_arithmetic choice = CHOICES[rounding][mn_product_processor()];
    return choice.name ? choice : (mn_arithmetic){"float32", MN_FLOAT32, MN_FLOAT32};
}
