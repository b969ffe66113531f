/* C API for the MEDitor training reward. All functions are thread-safe.
 * Compile and link with `pkg-config --cflags --libs medit-reward-1`. */
#ifndef MEDIT_REWARD_H
#define MEDIT_REWARD_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers): this is a C header. */

#ifdef __cplusplus
extern "C" {
#endif

/* Incremented, with the soname and the pkg-config name, on each incompatible API change. */
#define MEDIT_REWARD_API_VERSION 1

#define MEDIT_REWARD_API __attribute__((visibility("default")))

struct MeditRewardSettings {
  double coverage_weight;
  double cut_f1_weight;
  double threshold; /* The minimum IoU at which two cuts match. */
};

/* The reward and its components, each in [0, 1]. */
struct MeditReward {
  double coverage;
  double cut_f1;
  double reward;
};

/* Returns the library version, such as "0.1.0". */
MEDIT_REWARD_API const char* medit_reward_version(void);

MEDIT_REWARD_API struct MeditRewardSettings medit_reward_default_settings(void);

/* Scores a model's `completion`, which may contain any bytes, against `reference`, a JSON cut list.
 * `duration` is the video duration in seconds, or NAN if it is unknown. `settings` may be NULL to
 * use the defaults.
 * Returns NULL on success. If an argument is invalid, zeroes `result` and returns an error message
 * that is valid until the next call on the same thread. */
MEDIT_REWARD_API const char* medit_reward(const char* completion, size_t completion_size,
                                          const char* reference, size_t reference_size,
                                          double duration,
                                          const struct MeditRewardSettings* settings,
                                          struct MeditReward* result);

#ifdef __cplusplus
}
#endif

#endif
