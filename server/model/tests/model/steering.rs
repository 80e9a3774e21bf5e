use medrule_model::{Cancellation, Error, Finish, Generation, REWIND_WINDOW, Request, Steering, Token, Verdict};

use crate::{ENGINE, assert_same, request};

const COUNTING: &str = "1, 2, 3, 4,";

struct Script<S, R>(S, R);

impl<S: FnMut(&[Token], &mut [f32]) + Send, R: FnMut(&[Token]) -> Verdict + Send> Steering for Script<S, R> {
    fn steer(&mut self, generated: &[Token], logits: &mut [f32]) {
        self.0(generated, logits);
    }

    fn review(&mut self, generated: &[Token]) -> Verdict {
        self.1(generated)
    }
}

fn steered(
    max_tokens: usize,
    steer: impl FnMut(&[Token], &mut [f32]) + Send + 'static,
    review: impl FnMut(&[Token]) -> Verdict + Send + 'static,
) -> Request {
    Request { steering: Some(Box::new(Script(steer, review))), ..request(COUNTING, max_tokens) }
}

fn run(request: Request) -> Generation {
    ENGINE.generate(request).unwrap()
}

/// Rewinds `count` tokens, the first time that there are `at`.
fn rewind_once(at: usize, count: usize) -> impl FnMut(&[Token]) -> Verdict {
    let mut done = false;
    move |generated| {
        if generated.len() == at && !std::mem::replace(&mut done, true) {
            Verdict::Rewind(count)
        } else {
            Verdict::Continue
        }
    }
}

#[test]
fn log_probability_is_the_bare_models() {
    let sharpened = steered(5, |_, logits| logits.iter_mut().for_each(|logit| *logit *= 9.0), |_| Verdict::Continue);
    assert_same(&run(sharpened), &run(request(COUNTING, 5)));
}

#[test]
fn a_rewind_gives_what_steering_from_the_start_gives_without_another_pass() {
    let bare = run(request(COUNTING, 8));
    let banned = bare.tokens[1] as usize;
    let ban_from_visit = |first: usize| {
        let mut visits = 0;
        move |generated: &[Token], logits: &mut [f32]| {
            visits += usize::from(generated.len() == 1);
            if generated.len() == 1 && visits >= first {
                logits[banned] = f32::NEG_INFINITY;
            }
        }
    };
    let direct = run(steered(8, ban_from_visit(1), |_| Verdict::Continue));
    let rewound = run(steered(8, ban_from_visit(2), rewind_once(4, 3)));
    assert_ne!(direct.text, bare.text);
    assert_same(&rewound, &direct);
    // Only the two tokens that were fed and then dropped are extra.
    assert_eq!((rewound.stats.rewinds, rewound.stats.steps), (1, direct.stats.steps + 2));
}

#[test]
fn retracing_costs_nothing_within_the_window_and_is_right_beyond_it() {
    let length = REWIND_WINDOW + 3;
    let bare = run(request(COUNTING, length));
    let within = run(steered(length, |_, _| {}, rewind_once(length, REWIND_WINDOW)));
    assert_same(&within, &bare);
    assert_eq!(within.stats.steps, bare.stats.steps);
    assert_same(&run(steered(length, |_, _| {}, rewind_once(length, length - 1))), &bare);
    assert_eq!(run(steered(length, |_, _| {}, rewind_once(length, usize::MAX))).text, bare.text);
}

#[test]
fn stops_with_or_without_the_last_tokens() {
    for (verdict, text) in [(Verdict::Stop, " 5,"), (Verdict::StopBefore(1), " 5"), (Verdict::StopBefore(9), "")] {
        let stopped = run(steered(9, |_, _| {}, move |seen| if seen.len() == 3 { verdict } else { Verdict::Continue }));
        assert_eq!((stopped.text.as_str(), stopped.finish), (text, Finish::Stopped));
    }
}

#[test]
fn steering_that_allows_nothing_is_blocked() {
    let all_banned = steered(5, |_, logits| logits.fill(f32::NEG_INFINITY), |_| Verdict::Continue);
    for request in [all_banned, steered(5, |_, _| {}, |_| Verdict::Rewind(1))] {
        let blocked = run(request);
        assert_eq!((blocked.text.as_str(), blocked.finish), ("", Finish::Blocked));
    }
}

#[test]
fn a_cancellation_or_a_panic_ends_only_its_own_request() {
    let cancellation = Cancellation::default();
    let trigger = cancellation.clone();
    let cancel_at_third = move |generated: &[Token], _: &mut [f32]| {
        if generated.len() == 2 {
            trigger.cancel();
        }
    };
    let cancelled = Request { cancellation, ..steered(50, cancel_at_third, |_| Verdict::Continue) };
    let panicking = steered(50, |_, _| {}, |_| panic!("a bug in the steering"));
    let mut answers =
        ENGINE.submit_all([cancelled, panicking, request("Water boils at", 8)]).into_iter().map(|p| p.wait());
    let cancelled = answers.next().unwrap().unwrap();
    assert_eq!((cancelled.tokens.len(), cancelled.finish), (3, Finish::Cancelled));
    assert!(matches!(answers.next().unwrap(), Err(Error::Decoding(_))));
    assert_same(&answers.next().unwrap().unwrap(), &run(request("Water boils at", 8)));
}
