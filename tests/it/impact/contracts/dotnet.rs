//! The SDK and its VSTest are real. The frameworks are on NuGet alone, so `dotnet_adapter.cs` stands in for them.

use expect_test::{Expect, expect};

use super::{check, ladder, snapshot};
use crate::harness::{Outcome, Workspace};

/// One build serves all commands, and no server outlives it.
const DOTNET: &str = r#"export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 MSBUILDDISABLENODEREUSE=1
    export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_CLI_HOME="$HOME"
    [ -d "$HOME/built" ] || command dotnet build Shop.slnx --disable-build-servers -m:1 || exit
    dotnet() { verb=$1; shift; command dotnet "$verb" --no-build "$@"; }"#;

/// The packages stand under a condition that only lodemap takes to hold.
const BUILD: &str = r#"
    //- nuget.config
    <configuration><packageSources><clear /></packageSources></configuration>
    //- Directory.Build.props
    <Project>
      <PropertyGroup>
        <TargetFramework>net10.0</TargetFramework>
        <ArtifactsPath>$(HOME)/built</ArtifactsPath>
        <UseAppHost>false</UseAppHost>
        <NuGetAudit>false</NuGetAudit>
        <EnableNETAnalyzers>false</EnableNETAnalyzers>
        <SatelliteResourceLanguages>en</SatelliteResourceLanguages>
        <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
      </PropertyGroup>
      <ItemGroup>
        <Reference Include="$(MSBuildToolsPath)/testhost.dll" />
        <Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
      </ItemGroup>
    </Project>
    //- Shop.slnx
    <Solution>
      <Project Path="Core/Shop.TestAdapter.csproj" />
      <Project Path="Till Tests/Tills.csproj" />
      <Project Path="Carts/Carts.csproj" />
    </Solution>
    //- Core/Shop.TestAdapter.csproj
    <Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><IsTestProject>false</IsTestProject></PropertyGroup></Project>
    //- Till Tests/Tills.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>
      <ItemGroup><ProjectReference Include="..\Core\Shop.TestAdapter.csproj" /></ItemGroup>
      <ItemGroup Condition="false"><PackageReference Include="xunit.runner.visualstudio" /></ItemGroup>
    </Project>
    //- Carts/Carts.csproj
    <Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>
      <ItemGroup><ProjectReference Include="../Core/Shop.TestAdapter.csproj" /></ItemGroup>
      <ItemGroup Condition="false"><PackageReference Include="NUnit3TestAdapter" /></ItemGroup>
    </Project>
"#;

const SHOP: &str = r#"
    //- Core/Tax.cs
    using System;
    namespace Acme;
    public static class Tax {
        public static void Rate(string shape) {
            // Projects may run at once, and only the shell appends atomically.
            var script = new[] { "-c", "echo \"$0\" >> \"$RAN\"", shape };
            System.Diagnostics.Process.Start("sh", script).WaitForExit();
            if (Environment.GetEnvironmentVariable("PLANTED") != null) throw new Exception(shape);
        }
    }
    public abstract class Checks<T> {
        [Fact] public void Inherited() => Tax.Rate("a base in another project");
    }
    public abstract class Template {
        [Fact] public virtual void Overridden() => Tax.Rate("an override");
    }
    //- Till Tests/Tills.cs
    namespace Acme.Tills {
        public class TillTests : Checks<int> {
            [Fact] public void Rings() => Tax.Rate("plain");
            [Fact] public void @checked() => Tax.Rate("a keyword");
            public class Inner {
                [Fact] public void Nested() => Tax.Rate("a nested class");
            }
        }
    }
    namespace Acme { namespace Drawers {
        public class DrawerTests : Template {
            public override void Overridden() => base.Overridden();
        }
    } }
    //- Carts/Carts.cs
    namespace Acme.Carts;
    [TestFixture(3)]
    public class Sized(int size) {
        [Test] public void Fills() => Tax.Rate("a fixture with arguments");
        [TestCase(1, "a|b")] public void Adds(int count, string name) => Tax.Rate("rows");
    }
    [TestFixture(typeof(int))]
    public class Typed<T> {
        [Test] public void Holds() => Tax.Rate("a generic fixture");
    }
    public class Renamed {
        [TestCase(1, TestName = "one item")] public void Counts(int count) => Tax.Rate("a row of another name");
    }
"#;

#[test]
fn real_dotnet_runs_every_selected_test() {
    let workspace = Workspace::new(SHOP);
    workspace.add(BUILD);
    workspace.write("Core/Adapter.cs", include_str!("dotnet_adapter.cs"));
    check(
        &workspace,
        DOTNET,
        expect![[r#"
            dotnet test Carts/Carts.csproj --filter 'Acme.Carts&(.Sized&(.Fills|.Adds)|.Typed&.Holds|.Renamed)' -- 'RunConfiguration.TreatNoTestsAsError=true'
            dotnet test 'Till Tests/Tills.csproj' --filter 'Acme&(.Tills.TillTests&(.Inherited|.Rings|.checked)|.Drawers.DrawerTests.Overridden|.Tills.TillTests+Inner.Nested)' -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Carts/Carts.csproj --filter 'Acme.Carts&(.Sized|.Typed|.Renamed)' -- 'RunConfiguration.TreatNoTestsAsError=true'
            dotnet test 'Till Tests/Tills.csproj' --filter 'Acme&(.Tills.TillTests|.Drawers.DrawerTests)' -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Carts/Carts.csproj --filter Acme.Carts. -- 'RunConfiguration.TreatNoTestsAsError=true'
            dotnet test 'Till Tests/Tills.csproj' --filter 'Acme&(.Tills.|.Drawers.)' -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Shop.slnx
        "#]],
    );

    // A test that the build lacks must not pass unseen.
    workspace.write("Carts/Carts.cs", "class Unbuilt { [Test] public void Runs() => Acme.Tax.Rate(null); }");
    let commands = steps(&workspace).remove(0);
    let command = commands.iter().find(|command| command.contains("Unbuilt")).unwrap();
    let outcome = Outcome::of(workspace.program("sh").args(["-c", &format!("{DOTNET}\n{command}")]), "");
    let transcript = workspace.transcript(&outcome);
    assert!(outcome.status == Some(1) && transcript.contains("No test matches"), "{transcript}");
}

#[test]
fn the_platform_gets_each_frameworks_own_options() {
    let workspace = with_projects(&[
        ("app/Xunit", r#"<ItemGroup><PackageReference Include="xunit.v3.mtp-v2" /></ItemGroup>"#),
        ("app/MSTest", r#"<Sdk Name="MSTest.Sdk" />"#),
        ("app/TUnit", r#"<ItemGroup><PackageReference Include="TUnit" /></ItemGroup>"#),
    ]);
    workspace.add(
        r#"
        //- app/global.json
        { "test": { "runner": "Microsoft.Testing.Platform" } }
        //- app/All.sln
        Project("{0}") = "Xunit", "Xunit\Tests.csproj", "{1}"
        Project("{0}") = "MSTest", "MSTest\Tests.csproj", "{2}"
        Project("{0}") = "Phone", "Phone\Phone.csproj", "{3}"
        //- app/filters/Web.slnf
        { "solution": { "path": "..\\All.sln", "projects": ["Xunit\\Tests.csproj", "MSTest\\Tests.csproj"] } }
        "#,
    );
    check_text(
        &workspace,
        expect![[r#"
            (cd app && dotnet test --project MSTest/Tests.csproj --filter 'Shop.Carts&(.CartTests.Adds|.CartTests+Empty.IsFree)')
            (cd app && dotnet test --project TUnit/Tests.csproj --treenode-filter '/*/*/(*CartTests*)|(*Empty*)/(Adds*)|(IsFree*)')
            (cd app && dotnet test --project Xunit/Tests.csproj --filter-method Shop.Carts.CartTests.Adds Shop.Carts.CartTests+Empty.IsFree)

            (cd app && dotnet test --project MSTest/Tests.csproj --filter Shop.Carts.CartTests)
            (cd app && dotnet test --project TUnit/Tests.csproj --treenode-filter '/*/*/(*CartTests*)|(*Empty*)/*')
            (cd app && dotnet test --project Xunit/Tests.csproj --filter-class 'Shop.Carts.CartTests*')

            (cd app && dotnet test --project MSTest/Tests.csproj --filter Shop.Carts.)
            (cd app && dotnet test --project TUnit/Tests.csproj --treenode-filter '/*/Shop.Carts*/*/*')
            (cd app && dotnet test --project Xunit/Tests.csproj --filter-class 'Shop.Carts.*')

            (cd app && dotnet test --solution filters/Web.slnf)
            (cd app && dotnet test --project TUnit/Tests.csproj)
        "#]],
    );
}

#[test]
fn a_project_that_vstest_would_pass_over_is_started_another_way() {
    let workspace = with_projects(&[
        (
            "Bridged",
            r#"<PropertyGroup><TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport></PropertyGroup>
            <ItemGroup><PackageReference Include="xunit.v3" /></ItemGroup>"#,
        ),
        ("Library", "<PropertyGroup><IsTestProject>false</IsTestProject></PropertyGroup>"),
        (
            "Program",
            r#"<PropertyGroup><TargetFrameworks>net9.0;net8.0</TargetFrameworks></PropertyGroup>
            <ItemGroup><PackageReference Include="TUnit" /></ItemGroup>"#,
        ),
        ("Unknown", ""),
    ]);
    check_text(
        &workspace,
        expect![[r#"
            dotnet test Bridged/Tests.csproj -- --filter-method Shop.Carts.CartTests.Adds Shop.Carts.CartTests+Empty.IsFree
            dotnet run --project Program/Tests.csproj --framework net9.0 -- --treenode-filter '/*/*/(*CartTests*)|(*Empty*)/(Adds*)|(IsFree*)'
            dotnet test Unknown/Tests.csproj '-p:IsTestProject=true' --filter 'Shop.Carts&(.CartTests&.Adds|.CartTests&+Empty&.IsFree)' -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Bridged/Tests.csproj -- --filter-class 'Shop.Carts.CartTests*'
            dotnet run --project Program/Tests.csproj --framework net9.0 -- --treenode-filter '/*/*/(*CartTests*)|(*Empty*)/*'
            dotnet test Unknown/Tests.csproj '-p:IsTestProject=true' --filter Shop.Carts.CartTests -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Bridged/Tests.csproj -- --filter-class 'Shop.Carts.*'
            dotnet run --project Program/Tests.csproj --framework net9.0 -- --treenode-filter '/*/Shop.Carts*/*/*'
            dotnet test Unknown/Tests.csproj '-p:IsTestProject=true' --filter Shop.Carts. -- 'RunConfiguration.TreatNoTestsAsError=true'

            dotnet test Bridged/Tests.csproj
            dotnet run --project Program/Tests.csproj --framework net9.0
            dotnet test Unknown/Tests.csproj '-p:IsTestProject=true' -- 'RunConfiguration.TreatNoTestsAsError=true'
        "#]],
    );
}

#[test]
fn a_test_is_built_with_the_projects_that_its_own_refers_to() {
    let workspace = with_projects(&[("Carts", ""), ("Tills", "")]);
    let snapshot = snapshot(&workspace);
    let is_built_with = |test, path| snapshot.map().project().built_with(path)(test);
    assert!(is_built_with("Carts/CartTests.cs", "Tax.cs"));
    assert!(!is_built_with("Carts/CartTests.cs", "Tills/CartTests.cs"));
}

/// A project in each folder, with this content and two tests.
fn with_projects(projects: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::new("//- Tax.cs\npublic class Tax { public static void Rate() {} }\n");
    workspace.write("Core.csproj", "<Project />");
    for (folder, content) in projects {
        let reference = r#"<ItemGroup><ProjectReference Include="$(Root)Core.csproj" /></ItemGroup>"#;
        workspace.write(&format!("{folder}/Tests.csproj"), format!("<Project>{content}{reference}</Project>"));
        workspace.write(
            &format!("{folder}/CartTests.cs"),
            "namespace Shop.Carts;
            public class CartTests {
                [Test] public void Adds() => Tax.Rate();
                public class Empty { [Test] public void IsFree() => Tax.Rate(); }
            }",
        );
    }
    workspace
}

/// Compares the commands without running them.
#[track_caller]
fn check_text(workspace: &Workspace, expect: Expect) {
    let steps: Vec<_> = steps(workspace).iter().map(|commands| commands.join("\n") + "\n").collect();
    expect.assert_eq(&steps.join("\n"));
}

fn steps(workspace: &Workspace) -> Vec<Vec<String>> {
    ladder(&snapshot(workspace))
}
