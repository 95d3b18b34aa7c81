//! A model server's response, through the proxy's relay in each API.

#![no_main]

// For its mutator.
use pawl_fuzz as _;
use pawl_proxy::dialect::Api;
use pawl_proxy::relay::Relay;

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    for api in [Api::Messages, Api::Chat, Api::Responses, Api::Gemini] {
        let mut healthy = Relay::new(api, false);
        for chunk in stream.chunks(1 + stream.len() % 61) {
            healthy.push(chunk);
            healthy.advance(|_, _| None::<()>);
        }
        healthy.drain();
        assert_eq!(healthy.take_output(), stream);

        // The same response comes back as the retry.
        let mut cut = Relay::new(api, stream.len().is_multiple_of(2));
        for _ in 0..2 {
            cut.push(stream);
            cut.advance(|_, text| text.contains('!').then_some(()));
            if !cut.can_splice() {
                break;
            }
            cut.splice(Some("Cut."));
        }
        if stream.len().is_multiple_of(3) { cut.fail("Cut.") } else { cut.stop("Cut.") }
    }
});
