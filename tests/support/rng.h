#pragma once

#include <cstdint>
#include <random>

namespace medit::test {

/// A seeded pseudorandom generator for property-based tests.
class Rng {
 public:
  explicit Rng(unsigned seed) : engine_{seed} {}

  /// Returns a uniformly distributed integer in the closed range [`min_value`, `max_value`].
  template <typename Integer>
  Integer generate_integer(Integer min_value, Integer max_value) {
    return std::uniform_int_distribution<Integer>{min_value, max_value}(engine_);
  }
  /// Returns true with a probability of 1 / `inverse_probability`.
  bool generate_bool(int inverse_probability) {
    return generate_integer(1, inverse_probability) == 1;
  }
  /// Returns a copy of a uniformly selected element of `items`.
  template <typename Items>
  auto choose_element(const Items& items) {
    return items[generate_integer<std::size_t>(0, std::size(items) - 1)];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace medit::test
