#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns from the calling function if `expression`, an absl::Status, is not OK.
#define RETURN_IF_ERROR(expression)                                         \
  do {                                                                      \
    if (absl::Status failure = (expression); !failure.ok()) return failure; \
  } while (false)

// Assigns the value of an absl::StatusOr to `target`, or returns its status.
#define ASSIGN_OR_RETURN(target, expression) \
  STEADY_ASSIGN_OR_RETURN(STEADY_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define STEADY_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                               \
  if (!result.ok()) return result.status();                 \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define STEADY_JOIN(a, b) STEADY_JOIN_EXPANDED(a, b)
#define STEADY_JOIN_EXPANDED(a, b) a##b
