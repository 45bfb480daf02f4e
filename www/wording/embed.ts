// Embedding, and use without a network.

export const embed = {};
