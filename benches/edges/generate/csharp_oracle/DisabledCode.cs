using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace CSharpOracle;

/// <summary>The code that `#if` turns off, which the compiler does not even parse.</summary>
static class DisabledCode
{
    /// <summary>Its nodes, from a parse of the whole file with every branch turned on.</summary>
    public static IEnumerable<SyntaxNode> Nodes(SyntaxTree tree)
    {
        var trivia = tree.GetRoot().ContainsDirectives ? tree.GetRoot().DescendantTrivia().ToList() : [];
        var disabled = trivia.Where(each => each.IsKind(SyntaxKind.DisabledTextTrivia)).ToList();
        if (disabled.Count == 0)
        {
            return [];
        }
        // Directives become spaces, so that positions and lines stay as they are.
        var text = tree.GetText().ToString().ToCharArray();
        foreach (var directive in trivia.Where(each => each.IsDirective))
        {
            text.AsSpan(directive.Span.Start, directive.Span.Length).Fill(' ');
        }
        return CSharpSyntaxTree.ParseText(new string(text), path: tree.FilePath).GetRoot().DescendantNodes()
            .Where(node => disabled.Any(region => region.Span.Contains(node.Span)));
    }
}
