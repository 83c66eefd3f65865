/** The quality segments, worst first. */
export const TIERS = ['low', 'mid', 'high'] as const;
export type Tier = (typeof TIERS)[number];

export function isTier(segment: string): segment is Tier {
  return TIERS.some((tier) => tier === segment);
}
