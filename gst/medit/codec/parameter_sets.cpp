#include "medit/codec/parameter_sets.h"

#include <algorithm>

namespace medit {

void ParameterSets::store_unit(Key key, ByteView unit) {
  if (try_store_unit(key, unit)) return;
  units_[key].assign(unit.begin(), unit.end());
  active_sets_cache_.clear();
}

bool ParameterSets::try_store_unit(Key key, ByteView unit) {
  return std::ranges::equal(units_.try_emplace(key, unit.begin(), unit.end()).first->second, unit);
}

std::vector<ByteView> ParameterSets::get_units(std::optional<unsigned> nal_type) const {
  std::vector<ByteView> matching_units;
  for (const auto& [key, unit] : units_) {
    if (!nal_type || key.nal_type == nal_type) matching_units.emplace_back(unit);
  }
  return matching_units;
}

std::shared_ptr<const ActiveParameterSets> ParameterSets::get_active_sets(
    const std::vector<Key>& keys) {
  const auto cache_entry = active_sets_cache_.find(keys);
  if (cache_entry != active_sets_cache_.end()) return cache_entry->second;
  ActiveParameterSets active_sets;
  for (const Key& key : keys) {
    if (!contains(key)) return {};
    active_sets.push_back(units_.at(key));
  }
  return active_sets_cache_[keys] =
             std::make_shared<const ActiveParameterSets>(std::move(active_sets));
}

}  // namespace medit
