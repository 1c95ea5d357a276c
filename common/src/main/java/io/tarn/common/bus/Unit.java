package io.tarn.common.bus;

/** Work that one instance does at a time, such as a job. It prints as the name of its lease. */
public record Unit(String kind, String name) {
    @Override
    public String toString() {
        return kind + "/" + name;
    }
}
