package io.tarn.cli.command;

import io.tarn.common.problem.TarnException;
import java.io.FilterOutputStream;
import java.io.OutputStream;

/** Standard output for a reply that may be long. {@code System.out} alone would take it all, even after a failure. */
final class Output extends FilterOutputStream {
    private Output() {
        super(System.out);
    }

    static OutputStream standard() {
        return new Output();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        System.out.write(bytes, offset, length);
        if (System.out.checkError()) {
            throw TarnException.invalid("the output is cut short, since its reader has left or the disk is full.");
        }
    }
}
