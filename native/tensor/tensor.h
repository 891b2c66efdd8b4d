#pragma once

#include <meniscus/tensor.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_tensor)
MN_DEFINE_OWNED(mn_indices)
