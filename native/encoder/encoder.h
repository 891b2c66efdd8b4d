#pragma once

#include <meniscus/encoder.h>

#include "base/memory.h"

MN_DEFINE_OWNED(mn_encoder)
MN_DEFINE_OWNED(mn_encoder_workspace)
