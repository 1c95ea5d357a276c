package io.tarn.common.stream;

import java.util.Map;
import java.util.Set;

/**
 * What a producer needs to go on after a commit. Only that producer reads it.
 *
 * @param position small, and repeated in the summary of each snapshot
 * @param changedState entries to store; those of earlier commits stay
 * @param removedState the keys of entries to delete
 */
public record Checkpoint(String position, Map<String, String> changedState, Set<String> removedState) {}
