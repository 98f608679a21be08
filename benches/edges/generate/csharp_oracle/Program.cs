// Prints gold rows for the C# projects in DIR: `dotnet run --project csharp_oracle -- DIR`.
using CSharpOracle;
using Microsoft.CodeAnalysis;

if (args is not [var folder] || !Directory.Exists(folder))
{
    Console.Error.WriteLine("usage: CSharpOracle DIR");
    return 2;
}

var files = new Solution(Path.GetFullPath(folder)).Files();
if (files.Count == 0)
{
    Console.Error.WriteLine($"no *.csproj in {folder} has a source file");
    return 1;
}

Row.Print(new OracleRow($"Roslyn {typeof(Compilation).Assembly.GetName().Version!.ToString(3)}"));
var definitions = new Definitions();
foreach (var tree in files.Select(file => file.Tree))
{
    Row.Print(new FileRow(tree.FilePath));
    definitions.Add(tree).ForEach(Row.Print);
}
foreach (var (tree, compilation) in files)
{
    new Sites(compilation.GetSemanticModel(tree), definitions).All().ForEach(Row.Print);
}
return 0;
