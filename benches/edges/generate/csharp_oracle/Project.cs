using System.Text.RegularExpressions;
using System.Xml.Linq;

namespace CSharpOracle;

/// <summary>
/// What a *.csproj says about its Debug build. It is read as plain XML: MSBuild would run the corpus's own build
/// logic, and would stop at the first SDK or package that is missing.
/// </summary>
sealed class Project
{
    const string SharedSettings = "Directory.Build.props";
    const int NewestDotNet = 10;

    static readonly string[] CommonUsings =
    [
        "System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading",
        "System.Threading.Tasks",
    ];
    static readonly string[] HostUsings =
    [
        "Microsoft.Extensions.Configuration", "Microsoft.Extensions.DependencyInjection",
        "Microsoft.Extensions.Hosting", "Microsoft.Extensions.Logging",
    ];
    static readonly string[] WebUsings =
    [
        "System.Net.Http.Json", "Microsoft.AspNetCore.Builder", "Microsoft.AspNetCore.Hosting",
        "Microsoft.AspNetCore.Http", "Microsoft.AspNetCore.Routing",
    ];

    readonly string root;
    readonly string folder;
    readonly string sdk;
    readonly Dictionary<string, string> properties = new(StringComparer.OrdinalIgnoreCase);
    readonly HashSet<string> filesRead = [];
    readonly List<XElement> items = [];

    public Project(string file, string root)
    {
        this.root = root;
        folder = Path.GetDirectoryName(file)!;
        sdk = XElement.Load(file).Attribute("Sdk")?.Value ?? "";
        properties["Configuration"] = "Debug";
        properties["MSBuildProjectDirectory"] = folder;
        properties["AssemblyName"] = properties["MSBuildProjectName"] = Path.GetFileNameWithoutExtension(file);
        Read(SharedSettingsFrom(folder));
        Read(file);
    }

    public string AssemblyName => Property("AssemblyName");

    public IEnumerable<string> References => Included("ProjectReference").Select(FullPath);

    public IEnumerable<string> PreprocessorSymbols =>
        [.. Split(Property("DefineConstants")), "DEBUG", "TRACE", .. FrameworkSymbols()];

    /// <summary>Those of <paramref name="candidates"/> that the project compiles.</summary>
    public IEnumerable<string> Sources(IReadOnlyList<string> candidates)
    {
        var sources = new SortedSet<string>(StringComparer.Ordinal);
        if (sdk != "" && Property("EnableDefaultCompileItems") != "false")
        {
            sources.UnionWith(Matching(["**/*.cs"], candidates).Except(Matching(["bin/**", "obj/**"], candidates)));
        }
        foreach (var item in Items("Compile"))
        {
            var excluded = Matching(Values(item, "Exclude"), candidates);
            sources.UnionWith(Matching(Values(item, "Include"), candidates).Except(excluded));
            sources.ExceptWith(Matching(Values(item, "Remove"), candidates));
        }
        return sources;
    }

    /// <summary>The source that a build would generate: global usings, and the assemblies that see internals.</summary>
    public string GeneratedSource()
    {
        var removed = Items("Using").SelectMany(item => Values(item, "Remove"));
        var usings = ImplicitUsings().Except(removed).Concat(Items("Using").SelectMany(UsingsOf));
        return string.Concat([
            .. usings.Select(name => $"global using {name};\n"),
            .. Friends().Select(name => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{name}\")]"),
        ]);
    }

    string[] ImplicitUsings() => (Property("ImplicitUsings"), sdk) switch
    {
        (not ("enable" or "true"), _) => [],
        (_, "Microsoft.NET.Sdk.Web") => [.. CommonUsings, .. HostUsings, .. WebUsings],
        (_, "Microsoft.NET.Sdk.Worker" or "Microsoft.NET.Sdk.BlazorWebAssembly") => [.. CommonUsings, .. HostUsings],
        _ => CommonUsings,
    };

    IEnumerable<string> UsingsOf(XElement item)
    {
        var prefix = item.Attribute("Alias") is { } alias ? $"{alias.Value} = "
            : Values(item, "Static") is ["true" or "True"] ? "static "
            : "";
        return Values(item, "Include").Select(name => prefix + name);
    }

    IEnumerable<string> Friends() => Items("AssemblyAttribute")
        .Where(item => Values(item, "Include").Any(name => name.Contains("InternalsVisibleTo")))
        .Select(item => Expand(item.Value).Trim())
        .Concat(Included("InternalsVisibleTo"));

    /// <summary>The symbols of the newest .NET among the project's targets, or else of its first target.</summary>
    IEnumerable<string> FrameworkSymbols()
    {
        var targets = Split($"{Property("TargetFramework")};{Property("TargetFrameworks")}")
            .Select(target => target.Split('-')[0])
            .ToList();
        var version = Enumerable.Range(5, NewestDotNet - 4).LastOrDefault(major => targets.Contains($"net{major}.0"));
        if (version != 0)
        {
            var reached = Enumerable.Range(5, version - 4).Select(major => $"NET{major}_0")
                .Concat(["NETCOREAPP2_0", "NETCOREAPP2_1", "NETCOREAPP3_0", "NETCOREAPP3_1"]);
            return ["NET", "NETCOREAPP", $"NET{version}_0", .. reached.Select(name => $"{name}_OR_GREATER")];
        }
        var symbol = targets.FirstOrDefault("netframework").ToUpperInvariant().Replace('.', '_');
        var family = Regex.Match(symbol, "^NET(STANDARD|COREAPP)");
        return [symbol, $"{symbol}_OR_GREATER", family.Success ? family.Value : "NETFRAMEWORK"];
    }

    void Read(string? file)
    {
        if (!File.Exists(file) || !filesRead.Add(file))
        {
            return;
        }
        var here = Path.GetDirectoryName(file)!;
        foreach (var element in XElement.Load(file).Elements())
        {
            // Substituted now, because items are expanded only when the last file has been read.
            var text = element.ToString().Replace("$(MSBuildThisFileDirectory)", here + "/");
            Read(XElement.Parse(text), here);
        }
    }

    void Read(XElement element, string here)
    {
        switch (element.Name.LocalName)
        {
            case "PropertyGroup" when Applies(element):
                foreach (var property in element.Elements().Where(Applies))
                {
                    properties[property.Name.LocalName] = Expand(property.Value).Trim();
                }
                break;
            case "ItemGroup":
                items.AddRange(element.Elements());
                break;
            case "Import" when Applies(element) && Values(element, "Project") is [var import]:
                Read(import.Contains("FileAbove") && import.Contains(SharedSettings)
                    ? SharedSettingsFrom(Path.GetDirectoryName(here))
                    : Path.GetFullPath(import.Replace('\\', '/'), here));
                break;
        }
    }

    string? SharedSettingsFrom(string? start)
    {
        if (start is null || !start.StartsWith(root, StringComparison.Ordinal))
        {
            return null;
        }
        var file = Path.Combine(start, SharedSettings);
        return File.Exists(file) ? file : SharedSettingsFrom(Path.GetDirectoryName(start));
    }

    /// <summary>Evaluates a condition that is one comparison. Any other condition counts as false.</summary>
    bool Applies(XElement element)
    {
        if (element.Attribute("Condition") is not { } condition)
        {
            return true;
        }
        var parts = Regex.Match(Expand(condition.Value), @"^\s*'([^']*)'\s*([=!]=)\s*'([^']*)'\s*$").Groups;
        var equal = parts[1].Value.Equals(parts[3].Value, StringComparison.OrdinalIgnoreCase);
        return parts[2].Value == (equal ? "==" : "!=");
    }

    IEnumerable<string> Matching(string[] globs, IReadOnlyList<string> files) =>
        globs.Select(GlobPattern).SelectMany(pattern => files.Where(file => pattern.IsMatch(file)));

    Regex GlobPattern(string glob)
    {
        var escaped = Regex.Escape(FullPath(glob));
        return new($"^{escaped.Replace(@"\*\*/", "(.*/)?").Replace(@"\*\*", ".*").Replace(@"\*", "[^/]*")}$");
    }

    IEnumerable<XElement> Items(string kind) =>
        items.Where(item => item.Name.LocalName == kind && Applies(item.Parent!) && Applies(item));

    IEnumerable<string> Included(string kind) => Items(kind).SelectMany(item => Values(item, "Include"));

    string[] Values(XElement item, string attribute) => Split(Expand(item.Attribute(attribute)?.Value ?? ""));

    string Property(string name) => properties.GetValueOrDefault(name, "");

    string Expand(string text) => Regex.Replace(text, @"\$\((\w+)\)", match => Property(match.Groups[1].Value));

    string FullPath(string path) => Path.GetFullPath(path.Replace('\\', '/'), folder);

    static string[] Split(string list) =>
        list.Split(';', StringSplitOptions.RemoveEmptyEntries | StringSplitOptions.TrimEntries);
}
