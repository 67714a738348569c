// The most that a domain or a problem may hold. docs/limits.md lists these for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace htn {

inline constexpr std::size_t kMaxDomainBytes = 4 << 20;     // All of a domain's files together.
inline constexpr std::size_t kMaxDocumentBytes = 64 << 20;  // A problem or a test file.
// What the YAML parser must read at once: a scalar, or brackets that might turn out to be a key.
inline constexpr std::size_t kMaxYamlPieceBytes = 1 << 20;
inline constexpr std::size_t kMaxFiles = 256;
inline constexpr std::size_t kMaxNameBytes = 256;
inline constexpr int kMaxBlankLines = 256;  // In a row.
inline constexpr int kMaxDocumentDepth = 128;
// What anchors and aliases may copy: the bytes of their text, and `kAliasNodeBytes` for each node.
inline constexpr std::size_t kMaxAliasBytes = 8 << 20;
inline constexpr std::size_t kAliasNodeBytes = 16;

inline constexpr int kMaxWrittenDepth = 200;  // Of an expression as written.
// With each derived value written out where it is used.
inline constexpr int kMaxExpandedDepth = 400;
inline constexpr std::int64_t kMaxExpandedSize = 2'000'000;  // Terms in a domain or a script.
// `in` and chained comparisons copy an operand. This is how far the copies may take the terms of a
// domain or a script past the bytes of its expressions.
inline constexpr std::int64_t kMaxCopiedTerms = 10'000;

inline constexpr int kMaxTypeDepth = 64;
inline constexpr int kMaxParameterWords = 32;
inline constexpr std::size_t kMaxTableKeys = 8;
inline constexpr std::size_t kMaxLoops = 32;  // In one `with`, generator, effect or call.
inline constexpr std::size_t kMaxObjects = 1'000'000;
inline constexpr std::size_t kMaxDiagnostics = 200;   // Errors, or warnings, for one domain.
inline constexpr std::size_t kMaxProblemErrors = 20;  // For one problem or test file.

}  // namespace htn
