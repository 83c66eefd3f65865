import type { Config } from '../../schemas/config/index.ts';
import { isTier } from '../../schemas/tiers.ts';

/** False for the segments of a tag that the settings no longer name. */
export function isSegmentInUse(segment: string, { segmentTags }: Config): boolean {
  return segment === 'all' || isTier(segment) || segmentTags.some((tag) => segment.startsWith(`${tag}=`));
}
