// A libfyaml parser with this project's settings, which keeps its complaints instead of printing.
#pragma once

// Leaves out libfyaml 0.9's atomics, which nothing here uses and which are not standard C++.
#define LIBFYAML_ATOMICS_H
#include <libfyaml.h>

#include <memory>
#include <string>

namespace htn {

// Empty for no token. `fy_token_get_text` trusts the scanner's guess of the length, and where that
// is short it cuts the text off and leaks.
inline std::string TextOf(fy_token* token) {
  std::string text;
  if (token == nullptr) return text;
  fy_token_iter* const parts = fy_token_iter_create(token);
  int error = 0;
  const fy_iter_chunk* part = nullptr;
  while ((part = fy_token_iter_chunk_next(parts, part, &error)) != nullptr)
    text.append(part->str, part->len);
  fy_token_iter_destroy(parts);
  return text;
}

class YamlParser {
 public:
  YamlParser() {
    const fy_diag_cfg diag_config{.level = FYET_ERROR, .module_mask = ~0U};
    diag_.reset(fy_diag_create(&diag_config));
    fy_diag_set_collect_errors(diag(), true);
    const fy_parse_cfg config{
        .flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | FYPCF_DEFAULT_VERSION_1_2 |
                                                 FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION),
        .diag = diag()};
    parser_.reset(fy_parser_create(&config));
  }

  fy_parser* get() const { return parser_.get(); }
  fy_diag* diag() const { return diag_.get(); }

  // Gives each event to `take`, until that returns false. True if the text was valid to its end.
  template <typename Take>
  bool ForEachEvent(Take take) const {
    bool complete = false;
    while (fy_event* event = fy_parser_parse(get())) {
      complete = event->type == FYET_STREAM_END;
      const bool taken = take(*event);
      fy_parser_event_free(get(), event);
      if (!taken) return false;
    }
    return complete && !fy_parser_get_stream_error(get());
  }

 private:
  std::unique_ptr<fy_diag, decltype(&fy_diag_destroy)> diag_{nullptr, fy_diag_destroy};
  std::unique_ptr<fy_parser, decltype(&fy_parser_destroy)> parser_{nullptr, fy_parser_destroy};
};

}  // namespace htn
