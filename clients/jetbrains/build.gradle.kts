plugins {
    java
    id("org.jetbrains.intellij.platform") version "2.18.1"
}

version = "0.1.0"

repositories {
    mavenCentral()
    intellijPlatform {
        defaultRepositories()
    }
}

dependencies {
    // scripts/jetbrains.sh reads these lines too.
    implementation("com.google.code.gson:gson:2.13.2")
    implementation("org.commonmark:commonmark:0.28.0")
    implementation("org.commonmark:commonmark-ext-gfm-tables:0.28.0")

    intellijPlatform {
        // The oldest release that the plugin supports, so that it cannot use anything newer.
        intellijIdeaCommunity("2023.3.8")
    }
}

tasks.withType<JavaCompile>().configureEach {
    options.release = 17
    options.encoding = "UTF-8"
}

intellijPlatform {
    // The plugin has neither a settings page nor GUI forms.
    buildSearchableOptions = false
    instrumentCode = false

    pluginVerification {
        ides {
            recommended()
        }
    }
}
