package io.tarn.query.load.run;

import java.time.Instant;

/** The time that a run stands for. Each starts where the last one ended. */
public record Window(Instant start, Instant end) {}
