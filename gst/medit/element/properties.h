#pragma once

#include <gst/gst.h>

#include "medit/gstutil/object_lock.h"
#include "medit/util/option_spec.h"

namespace medit {

inline constexpr auto kPropertyFlags =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | +GST_PARAM_MUTABLE_READY);

/// Installs a property for each of `specs`, with IDs from 1 and the current values as defaults.
void install_properties(GObjectClass* object_class, const OptionSpecs& specs);
void set_option_value(const OptionSpec& spec, const GValue* value);
void get_option_value(const OptionSpec& spec, GValue* value);

/// Exposes `Instance::options`, which has get_option_specs() and which the object lock guards, as
/// the properties of `object_class`.
template <typename Instance>
void install_option_properties(GObjectClass* object_class) {
  static constexpr auto kGetOptionSpec = [](GObject* object, guint property_id) {
    return reinterpret_cast<Instance*>(object)->options.get_option_specs()[property_id - 1];
  };
  object_class->set_property = [](GObject* object, guint property_id, const GValue* value,
                                  GParamSpec*) {
    const ObjectLock lock{object};
    set_option_value(kGetOptionSpec(object, property_id), value);
  };
  object_class->get_property = [](GObject* object, guint property_id, GValue* value, GParamSpec*) {
    const ObjectLock lock{object};
    get_option_value(kGetOptionSpec(object, property_id), value);
  };
  decltype(Instance::options) default_options;
  install_properties(object_class, default_options.get_option_specs());
}

}  // namespace medit
