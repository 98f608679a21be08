using System.Runtime.InteropServices;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace CSharpOracle;

/// <summary>One compilation for each project under a folder.</summary>
sealed class Solution
{
    // ASP.NET Core goes to every project, since it stands in for the Microsoft.Extensions packages as well.
    static readonly MetadataReference[] Frameworks =
        [.. ReferencePack("Microsoft.NETCore.App.Ref"), .. ReferencePack("Microsoft.AspNetCore.App.Ref")];

    readonly string root;
    readonly List<string> sources;
    readonly Dictionary<string, Project> projects;
    readonly Dictionary<Project, Compilation> compilations = [];

    public Solution(string folder)
    {
        root = Path.TrimEndingDirectorySeparator(folder);
        sources = Find(root, "*.cs");
        projects = Find(root, "*.csproj").ToDictionary(file => file, file => new Project(file, root));
    }

    /// <summary>Every compiled file, by path. One that several projects share is taken from the first.</summary>
    public List<(SyntaxTree Tree, Compilation Compilation)> Files() =>
    [
        .. projects.Values.Select(Compile)
            .SelectMany(compilation => compilation.SyntaxTrees.Select(tree => (tree, compilation)))
            .Where(file => file.tree.FilePath != "")
            .DistinctBy(file => file.tree.FilePath)
            .OrderBy(file => file.tree.FilePath, StringComparer.Ordinal),
    ];

    Compilation Compile(Project project)
    {
        if (compilations.TryGetValue(project, out var compiled))
        {
            return compiled;
        }
        var options = new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: project.PreprocessorSymbols);
        var trees = project.Sources(sources)
            .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, RelativePath(file)))
            .Append(CSharpSyntaxTree.ParseText(project.GeneratedSource(), options));
        return compilations[project] = CSharpCompilation.Create(
            project.AssemblyName,
            trees,
            [.. Frameworks, .. Dependencies(project).Select(dependency => Compile(dependency).ToMetadataReference())],
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    }

    /// <summary>Project references are transitive.</summary>
    IEnumerable<Project> Dependencies(Project project) => project.References
        .Select(projects.GetValueOrDefault)
        .OfType<Project>()
        .SelectMany(direct => Dependencies(direct).Prepend(direct))
        .Distinct();

    string RelativePath(string file) => Path.GetRelativePath(root, file);

    static IEnumerable<MetadataReference> ReferencePack(string name)
    {
        // The runtime is in DOTNET_ROOT/shared/Microsoft.NETCore.App/VERSION.
        var pack = Path.GetFullPath($"../../../packs/{name}", RuntimeEnvironment.GetRuntimeDirectory());
        var version = Directory.GetDirectories(pack, $"{Environment.Version.Major}.*").Max(StringComparer.Ordinal);
        return Find($"{version}/ref", "*.dll").Select(file => MetadataReference.CreateFromFile(file));
    }

    static List<string> Find(string folder, string pattern) =>
        [.. Directory.EnumerateFiles(folder, pattern, SearchOption.AllDirectories).Order(StringComparer.Ordinal)];
}
