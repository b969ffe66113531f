#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE(meditsrc)
GST_ELEMENT_REGISTER_DECLARE(meditsplice)
GST_ELEMENT_REGISTER_DECLARE(meditsrcbin)
GST_ELEMENT_REGISTER_DECLARE(meditsamplesrc)
