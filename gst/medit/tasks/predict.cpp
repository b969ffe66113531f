#include "medit/tasks/predict.h"

#include "medit/tasks/frame_loader.h"

namespace medit {

std::vector<RequestJob> make_prediction_jobs(const std::vector<DatasetCase>& cases,
                                             const VideoFiles& videos, const Predictor& predictor,
                                             const DryRunCallback& on_dry_run) {
  std::map<std::string, std::shared_ptr<LazySampledFrames>> loaders_by_video_id;
  for (const auto& [video_id, video] : videos)
    loaders_by_video_id[video_id] =
        std::make_shared<LazySampledFrames>(video.path, predictor.get_sampling_params());

  std::vector<RequestJob> jobs;
  for (const DatasetCase& dataset_case : cases) {
    const auto run_job = [&, on_dry_run, frame_loader = loaders_by_video_id[dataset_case.video_id]](
                             const std::stop_token& stop_token) {
      videos.at(dataset_case.video_id).throw_if_error();
      if (dataset_case.message.empty())
        throw Error{ErrorCode::invalid_data, "{}: \"message\" is missing",
                    dataset_case.rows[0]->get_location()};
      if (on_dry_run) {
        on_dry_run(
            predictor.build_request(frame_loader->get_frames(stop_token), dataset_case.message));
        return Json::make_null();
      }
      return predictor.build_row(dataset_case.video_id, dataset_case.message,
                                 predictor.predict_edit(frame_loader->get_frames(stop_token),
                                                        dataset_case.message, stop_token));
    };
    jobs.push_back({dataset_case.get_display_name(),
                    predictor.build_row_template(dataset_case.video_id, dataset_case.message),
                    run_job});
  }
  return jobs;
}

}  // namespace medit
