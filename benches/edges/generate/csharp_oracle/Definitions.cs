using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace CSharpOracle;

/// <summary>The definitions of the corpus, and the way from a symbol to them.</summary>
sealed class Definitions
{
    const string TypeKind = "class";

    // By place and not by symbol: a file that two projects share declares two symbols in one place.
    readonly Dictionary<(string Path, TextSpan Span), string> ids = [];
    readonly HashSet<string> names = [];

    /// <summary>Records the definitions of a file and returns their rows.</summary>
    public List<DefinitionRow> Add(SyntaxTree tree)
    {
        var active = tree.GetRoot().DescendantNodes().Select(node => Define(node, active: true));
        var disabled = DisabledCode.Nodes(tree).Select(node => Define(node, active: false));
        return [.. active.Concat(disabled).OfType<DefinitionRow>().DistinctBy(row => row.Id)];
    }

    public bool HasName(string name) => names.Contains(name);

    /// <summary>The ids of a symbol: several for a partial one, and none for one that is not in the source.</summary>
    public string[] Of(ISymbol symbol) =>
    [
        .. Parts(symbol)
            .SelectMany(part => part?.DeclaringSyntaxReferences ?? [])
            .Select(place => ids.GetValueOrDefault((place.SyntaxTree.FilePath, place.Span)))
            .OfType<string>()
            .Distinct(),
    ];

    static ISymbol?[] Parts(ISymbol symbol) => symbol.OriginalDefinition switch
    {
        IMethodSymbol { ReducedFrom: { } extension } => Parts(extension),
        IMethodSymbol method => [method.PartialImplementationPart, method, method.PartialDefinitionPart],
        IPropertySymbol property => [property.PartialImplementationPart, property, property.PartialDefinitionPart],
        var other => [other],
    };

    DefinitionRow? Define(SyntaxNode node, bool active)
    {
        if (Describe(node) is not var (kind, token) || token.ValueText == "")
        {
            return null;
        }
        var (path, line, name) = (node.SyntaxTree.FilePath, Row.LineOf(token), NameOf(node, token));
        var id = $"{path}:{line}:{name}";
        ids[(path, node.Span)] = id;
        names.Add(name);
        var constructs = node is ConstructorDeclarationSyntax ? ids.GetValueOrDefault((path, node.Parent!.Span)) : null;
        var lines = node.GetLocation().GetLineSpan();
        var (start, end) = (lines.StartLinePosition.Line + 1, lines.EndLinePosition.Line + 1);
        return new DefinitionRow(id, kind, name, path, line, start, end, Caller: kind != TypeKind, active, constructs);
    }

    static (string Kind, SyntaxToken Name)? Describe(SyntaxNode node) => node switch
    {
        BaseTypeDeclarationSyntax type => (TypeKind, type.Identifier),
        DelegateDeclarationSyntax type => (TypeKind, type.Identifier),
        MethodDeclarationSyntax { Body: null, ExpressionBody: null } method => ("declaration", method.Identifier),
        MethodDeclarationSyntax method => ("method", method.Identifier),
        ConstructorDeclarationSyntax constructor => ("method", constructor.Identifier),
        DestructorDeclarationSyntax finalizer => ("method", finalizer.Identifier),
        LocalFunctionStatementSyntax function => ("function", function.Identifier),
        OperatorDeclarationSyntax member => ("operator", member.OperatorKeyword),
        ConversionOperatorDeclarationSyntax member => ("operator", member.OperatorKeyword),
        PropertyDeclarationSyntax property => ("property", property.Identifier),
        IndexerDeclarationSyntax indexer => ("property", indexer.ThisKeyword),
        EventDeclarationSyntax member => ("event", member.Identifier),
        _ => null,
    };

    static string NameOf(SyntaxNode node, SyntaxToken token) => node switch
    {
        DestructorDeclarationSyntax => $"~{token.ValueText}",
        OperatorDeclarationSyntax member => $"operator {member.OperatorToken}",
        ConversionOperatorDeclarationSyntax member => $"operator {member.Type}",
        _ => token.ValueText,
    };
}
