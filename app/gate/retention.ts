/** Settings under which `compare` and `sample` see all that the files hold, however long a time they span. */
export const KEEP_EVERYTHING = { 'retention.records': '36500d' };
