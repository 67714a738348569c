#include "server/store/store.h"

#include <algorithm>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "server/store/format.h"
#include "server/store/transaction.h"

namespace htn::server {
namespace {

using SystemClock = std::chrono::system_clock;

// No number that the store holds is worth a domain's service, so a damaged one reads as 0.
std::int64_t NumberOf(const std::string& text) {
  std::int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

// In a stamp, this comes before the number of rows that htn_versions had when it was drawn.
constexpr char kRowsMark = '/';

// A restore writes the tables one after another. So the stamp may be there before the rows that it
// stands for, and a replica that followed those would lose domains.
std::string ReadStamp(Transaction& transaction) {
  CheckFormat(transaction);
  const char* const find_restore = transaction.database().find_restore_sql();
  if (find_restore != nullptr && !transaction.Run(find_restore).empty()) {
    FailAsIncomplete(transaction, "a table lacks its primary key");
  }
  const Database::Rows rows = transaction.Run(
      "SELECT stamp, (SELECT count(*) FROM htn_versions), (SELECT count(*) FROM htn_files)"
      " FROM htn_store");
  if (rows.empty()) return "";
  const std::string& stamp = rows[0][0];
  const std::string& versions = rows[0][1];
  const std::string& files = rows[0][2];
  const std::size_t mark = stamp.find(kRowsMark);
  if (mark != std::string::npos && NumberOf(versions) < NumberOf(stamp.substr(mark + 1))) {
    FailAsIncomplete(transaction,
                     absl::StrCat("htn_versions has ", versions, " of its ", stamp.substr(mark + 1),
                                  " rows; to accept that, set htn_store.stamp to a new word"));
  }
  // A stamp of release 0.1.0 is only digits and dashes, and promises no number of rows. But a
  // backup has the files first, and no whole store has files without versions.
  if (stamp.find_first_not_of("0123456789-") == std::string::npos && NumberOf(versions) == 0 &&
      NumberOf(files) > 0) {
    FailAsIncomplete(transaction,
                     "htn_files has rows, but htn_versions has none; to accept that, set "
                     "htn_store.stamp to a new word");
  }
  // With the counts, rows that arrive under an unchanged stamp are a change too.
  return absl::StrCat(stamp, " ", versions, " ", files);
}

// Returns what `ReadStamp` gives afterwards.
std::string WriteStamp(Transaction& transaction, const DomainRecords& domains) {
  std::size_t versions = 0;
  for (const auto& domain : domains) versions += domain.second.size();
  std::random_device random;
  transaction.Run(
      "UPDATE htn_store SET stamp = $1",
      {absl::StrCat(random(), "-", random(), "-", random(), std::string{kRowsMark}, versions)});
  return ReadStamp(transaction);
}

DomainRecords ReadRecords(Transaction& transaction) {
  DomainRecords domains;
  for (std::vector<std::string>& row :
       transaction.Run("SELECT domain, version, registered_at, rolled_back, bytes"
                       " FROM htn_versions ORDER BY ordinal")) {
    domains[row[0]].push_back({.id = std::move(row[1]),
                               .registered_at = SystemClock::from_time_t(NumberOf(row[2])),
                               .rolled_back = NumberOf(row[3]) != 0,
                               .bytes = NumberOf(row[4])});
  }
  return domains;
}

void WriteRecords(Transaction& transaction, const std::string& domain,
                  const VersionRecords& versions) {
  transaction.Run("DELETE FROM htn_versions WHERE domain = $1", {domain});
  std::int64_t ordinal = 0;
  for (const VersionRecord& version : versions) {
    transaction.Run(
        "INSERT INTO htn_versions VALUES ($1, $2, $3, $4, $5, $6)",
        {domain, ordinal++, version.id, std::int64_t{SystemClock::to_time_t(version.registered_at)},
         std::int64_t{version.rolled_back}, version.bytes});
  }
}

void ReadSources(Transaction& transaction, const Store::Wanted& wanted, Store::Contents& contents) {
  for (const auto& domain : contents.domains) {
    for (const VersionRecord& version : domain.second) {
      if (!wanted(version.id)) continue;
      std::vector<SourceFile> files;
      for (std::vector<std::string>& row : transaction.Run(
               "SELECT path, content FROM htn_files WHERE version = $1 ORDER BY ordinal",
               {version.id})) {
        files.push_back({std::move(row[0]), std::move(row[1])});
      }
      contents.sources[version.id] = std::move(files);
    }
  }
}

void WriteSources(Transaction& transaction, const std::string& id,
                  std::span<const SourceFile> files) {
  transaction.Run("DELETE FROM htn_files WHERE version = $1", {id});
  std::int64_t ordinal = 0;
  for (const SourceFile& file : files) {
    transaction.Run("INSERT INTO htn_files VALUES ($1, $2, $3, $4)",
                    {id, ordinal++, Database::Bytes{file.path}, Database::Bytes{file.text}});
  }
}

void Apply(Transaction& transaction, const Store::Change& change, VersionRecords after,
           Store::Contents& contents) {
  VersionRecords& versions = contents.domains[change.domain];
  if (after == versions && change.sources.empty()) return;
  for (const VersionRecord& version : versions) {
    if (std::ranges::count(after, version.id, &VersionRecord::id) == 0) {
      WriteSources(transaction, version.id, {});
    }
  }
  if (!change.sources.empty()) WriteSources(transaction, after.front().id, change.sources);
  WriteRecords(transaction, change.domain, after);
  versions = std::move(after);
  if (versions.empty()) contents.domains.erase(change.domain);
  contents.stamp = WriteStamp(transaction, contents.domains);
}

}  // namespace

absl::StatusOr<std::optional<Store::Contents>> Store::Read(const std::string& known,
                                                           const Wanted& wanted) {
  if (!prepared_) {
    if (absl::Status status = PrepareTables(*database_); !status.ok()) return status;
    prepared_ = true;
  }
  Transaction transaction(*database_, Database::Access::kRead);
  std::optional<Contents> contents;
  if (std::string stamp = ReadStamp(transaction); known.empty() || stamp != known) {
    contents = {std::move(stamp), ReadRecords(transaction)};
    ReadSources(transaction, wanted, *contents);
  }
  if (absl::Status status = transaction.Commit(); !status.ok()) return status;
  return contents;
}

absl::StatusOr<Store::Contents> Store::Write(const Change& change, const Wanted& wanted) {
  Transaction transaction(*database_, Database::Access::kWrite);
  Contents contents{ReadStamp(transaction), ReadRecords(transaction)};
  if (transaction.ok()) {
    absl::StatusOr<VersionRecords> after = change.rule(contents.domains);
    if (!after.ok()) return after.status();
    Apply(transaction, change, *std::move(after), contents);
  }
  ReadSources(transaction, wanted, contents);
  if (absl::Status status = transaction.Commit(); !status.ok()) return status;
  return contents;
}

}  // namespace htn::server
