//! What suits the processor at hand.

/// Whether any processor of this target may [prefer tests](prefers_tests).
pub(super) const MAY_PREFER_TESTS: bool = cfg!(target_arch = "x86_64");

/// Whether it finds a kind's code sooner by a few tests than by one indirect jump. AMD's do. Intel's do
/// not, nor does either in a browser, and no other has been timed.
pub(super) fn prefers_tests() -> bool {
    // Only AMD's have SSE4a.
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("sse4a");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
