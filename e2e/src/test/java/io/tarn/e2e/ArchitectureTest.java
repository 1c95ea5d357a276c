package io.tarn.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final List<String> PARTS = List.of("catalog", "writer", "cdc", "query", "gateway", "cli");
    private static final JavaClasses TARN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.tarn");

    @ParameterizedTest
    @ValueSource(strings = {"common", "catalog", "writer", "cdc", "query", "gateway"})
    void importsNoOtherService(String part) {
        String[] others = PARTS.stream()
                .filter(other -> !other.equals(part))
                .map(other -> "io.tarn." + other + "..")
                .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAPackage("io.tarn." + part + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(others)
                .check(TARN);
    }

    @Test
    void packagesAreNamedAfterFeatures() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..helper..", "..manager..", "..impl..", "..model..")
                .check(TARN);
    }
}
