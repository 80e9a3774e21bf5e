//! The penalties that a request has met so far, as factors on the tokens that lead to them.
//!
//! A penalty falls on a whole name or verdict. Each token on the way to it loses just the probability that flowed
//! through it to that phrase, so `war` still leads to `warm` after `warfarin` is struck.

use medrule_model::Token;

#[derive(Default)]
pub struct Strikes(Vec<Node>);

struct Node {
    /// From the start of the generation.
    path: Vec<Token>,
    /// The share of the last token's probability that is left.
    left: f32,
    is_struck: bool,
}

impl Strikes {
    pub fn apply(&self, generated: &[Token], logits: &mut [f32]) {
        for node in self.0.iter().filter(|node| node.path.len() == generated.len() + 1) {
            if node.path.starts_with(generated) {
                logits[node.path[generated.len()] as usize] += node.left.ln();
            }
        }
    }

    /// Whether the phrase that ends this path already bears its penalty.
    pub fn has_struck(&self, path: &[Token]) -> bool {
        self.0.iter().any(|node| node.is_struck && node.path == path)
    }

    /// Whether this path leads to a phrase that was struck.
    pub fn has_touched(&self, path: &[Token]) -> bool {
        self.0.iter().any(|node| node.path == path)
    }

    /// Multiplies the probability of `path[start..]` by e^−penalty. `chances` holds each token's own probability.
    pub fn strike(&mut self, path: &[Token], chances: &[f32], start: usize, penalty: f32) {
        let (kept, mut lost) = ((-penalty).exp(), 0.0);
        for end in (start + 1..=path.len()).rev() {
            let node = self.node(&path[..end]);
            let old = node.left;
            node.is_struck |= end == path.len();
            node.left = if end == path.len() { old * kept } else { (old - lost).max(old * kept) };
            lost = (old - node.left) * chances[end - 1];
        }
    }

    fn node(&mut self, path: &[Token]) -> &mut Node {
        let index = self.0.iter().position(|node| node.path == path).unwrap_or_else(|| {
            self.0.push(Node { path: path.to_vec(), left: 1.0, is_struck: false });
            self.0.len() - 1
        });
        &mut self.0[index]
    }
}

#[cfg(test)]
mod tests {
    use super::Strikes;

    #[test]
    fn a_word_that_starts_alike_keeps_its_probability() {
        // Token 0 starts two words: 0 1 has three quarters of its probability, and 0 2 the rest.
        let mut strikes = Strikes::default();
        strikes.strike(&[0, 1], &[0.5, 0.75], 0, 2.0);
        let (mut first, mut second) = ([0.0; 3], [0.0; 3]);
        strikes.apply(&[], &mut first);
        strikes.apply(&[0], &mut second);
        assert!((first[0].exp() - (0.25 + 0.75 * (-2.0f32).exp())).abs() < 1e-6);
        assert!((second[1] + 2.0).abs() < 1e-6);
        assert_eq!([first[1], first[2], second[0], second[2]], [0.0; 4]);
    }
}
