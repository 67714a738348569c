// Sources, diagnostics and layouts, to and from the messages of the registry calls.
#pragma once

#include <span>
#include <vector>

#include "htn/domain.h"
#include "htn/v1/domain.pb.h"

namespace htn::wire {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

void EncodeSources(std::span<const SourceFile> files, Repeated<v1::SourceFile>& messages);
std::vector<SourceFile> DecodeSources(const Repeated<v1::SourceFile>& messages);

void EncodeDiagnostics(std::span<const Diagnostic> diagnostics, Repeated<v1::Diagnostic>& messages);
std::vector<Diagnostic> DecodeDiagnostics(const Repeated<v1::Diagnostic>& messages);

// C++ clients need no decoder: loading a version's sources gives the same numbers.
void EncodeLayout(const Domain& domain, v1::Layout& layout);

}  // namespace htn::wire
