// Stands in for the adapters of xUnit and NUnit, which only NuGet has. It names tests as they do, and leaves the
// filter to VSTest.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

public class FactAttribute : Attribute;

public class TestAttribute : Attribute;

public class TestCaseAttribute(params object[] arguments) : Attribute
{
    public object[] Arguments => arguments;
    public string TestName { get; set; }
}

public class TestFixtureAttribute(params object[] arguments) : Attribute
{
    public object[] Arguments => arguments;
}

[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public class Adapter : ITestDiscoverer, ITestExecutor
{
    const string Address = "executor://stand-in";

    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger,
        ITestCaseDiscoverySink sink) => throw new NotSupportedException();

    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) =>
        throw new NotSupportedException();

    public void Cancel() { }

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle)
    {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
        var source = sources.Single();
        var classes = Assembly.LoadFrom(source).GetTypes().Where(type => !type.IsAbstract);
        foreach (var (name, run) in classes.SelectMany(Tests))
        {
            var test = new TestCase(name, new Uri(Address), source);
            if (filter?.MatchTestCase(test, _ => name) ?? true)
                handle.RecordResult(new TestResult(test) { Outcome = OutcomeOf(run) });
        }
    }

    static TestOutcome OutcomeOf(Action run)
    {
        try { run(); }
        catch (TargetInvocationException) { return TestOutcome.Failed; }
        return TestOutcome.Passed;
    }

    static IEnumerable<(string Name, Action Run)> Tests(Type declared)
    {
        var given = declared.GetCustomAttribute<TestFixtureAttribute>()?.Arguments ?? [];
        var types = given.OfType<Type>().ToArray();
        var values = given.Where(argument => argument is not Type).ToArray();
        var type = types.Length > 0 ? declared.MakeGenericType(types) : declared;
        var fixture = declared.FullName.Split('`')[0]
            + Listed("<", types.Select(each => each.Name), ">") + Listed("(", values, ")");
        foreach (var method in type.GetMethods().Where(IsTest))
        {
            var row = method.GetCustomAttribute<TestCaseAttribute>();
            var name = row?.TestName ?? method.Name + Listed("(", row?.Arguments ?? [], ")");
            void Run() => method.Invoke(Activator.CreateInstance(type, values), row?.Arguments);
            yield return ($"{fixture}.{name}", Run);
        }
    }

    static bool IsTest(MethodInfo method) =>
        method.GetCustomAttributes().Any(mark => mark is FactAttribute or TestAttribute or TestCaseAttribute);

    static string Listed(string open, IEnumerable<object> items, string close) =>
        items.Any() ? open + string.Join(",", items) + close : "";
}
