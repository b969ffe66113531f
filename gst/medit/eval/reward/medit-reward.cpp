#include "medit/eval/reward/medit-reward.h"

#include <cmath>

#include "medit/eval/reward/reward.h"
#include "medit/util/error.h"

const char* medit_reward_version() { return MEDIT_VERSION; }

MeditRewardSettings medit_reward_default_settings() {
  const medit::RewardSettings default_settings;
  return {default_settings.coverage_weight, default_settings.cut_f1_weight,
          default_settings.iou_threshold};
}

const char* medit_reward(const char* completion, size_t completion_size, const char* reference,
                         size_t reference_size, double duration,
                         const MeditRewardSettings* settings, MeditReward* result) {
  using namespace medit;
  thread_local std::string error_message;
  if (!result) return "result must not be NULL";
  *result = {};
  if (!completion && completion_size > 0) return "completion is NULL but completion_size is not 0";
  if (!reference) return "reference must not be NULL";
  try {
    const RewardSettings reward_settings =
        settings ? RewardSettings{settings->coverage_weight, settings->cut_f1_weight,
                                  settings->threshold}
                 : RewardSettings{};
    reward_settings.validate_values();
    const std::string reference_name = "reference";
    const Json reference_json = with_error_context(
        reference_name, [&] { return Json::parse({reference, reference_size}); });
    const RewardReference reward_reference{
        parse_cut_list_document(reference_json, reference_name),
        std::isnan(duration) ? std::nullopt : std::optional{duration}};
    const Reward reward =
        reward_reference.compute_reward({completion, completion_size}, reward_settings);
    *result = {reward.coverage, reward.cut_f1, reward.total};
    return nullptr;
  } catch (const std::exception& error) {
    error_message = error.what();
    return error_message.c_str();
  }
}
