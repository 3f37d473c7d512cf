// What the compiler offers beyond the standard, under one spelling.
#pragma once

#include <version>

#if defined(_MSC_VER) && !defined(__clang__)
#define BOBBIN_NOINLINE __declspec(noinline)
#define BOBBIN_ALWAYS_INLINE __forceinline
#define BOBBIN_INLINE_LAMBDA
#define BOBBIN_EXPECT(value, usual) (value)
#define BOBBIN_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define BOBBIN_NOINLINE __attribute__((noinline))
#define BOBBIN_ALWAYS_INLINE __attribute__((always_inline)) inline
#define BOBBIN_INLINE_LAMBDA __attribute__((always_inline))
#define BOBBIN_EXPECT(value, usual) __builtin_expect(value, usual)
#define BOBBIN_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

// One copy of a symbol in the process, even among libraries built with hidden visibility.
#if defined(_WIN32)
#define BOBBIN_VISIBLE
#else
#define BOBBIN_VISIBLE __attribute__((visibility("default")))
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define BOBBIN_HAS_EXCEPTIONS 1
#else
#define BOBBIN_HAS_EXCEPTIONS 0
#endif

#if defined(__SANITIZE_ADDRESS__)
#define BOBBIN_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BOBBIN_ADDRESS_SANITIZER 1
#endif
#endif
#ifndef BOBBIN_ADDRESS_SANITIZER
#define BOBBIN_ADDRESS_SANITIZER 0
#endif
