"""ntfy, hosted or on a server of one's own: two topics that are paired, or one that only sends."""
