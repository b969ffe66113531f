#pragma once

#include <map>

#include "medit/codec/codec.h"

namespace medit {

inline constexpr std::string_view kParameterSetRedefinedReason =
    "a parameter set is redefined with the same ID";
inline constexpr std::string_view kNoFreeParameterSetIdReason =
    "no parameter set ID is free for the boundary segments";

/// The parameter sets of an H.264 or HEVC stream.
class ParameterSets {
 public:
  struct Key {
    unsigned nal_type = 0;
    unsigned id = 0;

    auto operator<=>(const Key&) const = default;
  };

  /// Stores `unit` and overwrites any set with the same `key`, as a decoder does.
  void store_unit(Key key, ByteView unit);
  /// Stores `unit` if `key` is unused. Returns false if a different set has that key.
  bool try_store_unit(Key key, ByteView unit);

  /// Returns the lowest ID in [`min_id`, `min_id` + 16) that no set of `nal_type` uses.
  [[nodiscard]] std::optional<unsigned> find_free_id(unsigned nal_type, unsigned min_id) const {
    for (unsigned id = min_id; id < min_id + 16; ++id) {
      if (!contains({nal_type, id})) return id;
    }
    return {};
  }
  /// Returns a free ID whose Exp-Golomb code is exactly 8 bits longer than that of 0, so that slice
  /// data stays byte-aligned when it replaces 0 in a slice header.
  [[nodiscard]] std::optional<unsigned> find_free_aligned_id(unsigned nal_type) const {
    return find_free_id(nal_type, 15);
  }
  [[nodiscard]] bool contains(Key key) const { return units_.contains(key); }
  [[nodiscard]] ByteView at(Key key) const { return units_.at(key); }
  /// Returns the sets of `nal_type`, or all sets if it is nullopt. They are sorted by key, which is
  /// a valid decoding order.
  [[nodiscard]] std::vector<ByteView> get_units(std::optional<unsigned> nal_type = {}) const;
  /// Returns the sets with `keys`, or null if one is missing. It returns the same pointer for
  /// equal `keys` until a set is overwritten.
  [[nodiscard]] std::shared_ptr<const ActiveParameterSets> get_active_sets(
      const std::vector<Key>& keys);

 private:
  std::map<Key, Bytes> units_;
  std::map<std::vector<Key>, std::shared_ptr<const ActiveParameterSets>> active_sets_cache_;
};

}  // namespace medit
