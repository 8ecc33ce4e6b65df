export const EXIT = { done: 0, failed: 1, badUsage: 2, differences: 3 };
