#pragma once

#include <meniscus/view.h>

#include "image/image.h"

MN_DEFINE_OWNED(mn_view)
